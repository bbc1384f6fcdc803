// How the cpu and sim backends and their kernels call each other. Both sides compile this file.
#ifndef TR_HOST_INTERFACE
#define TR_HOST_INTERFACE

// The work-items that one call runs: items [first_item, end_item) of groups [first_group, end_group).
struct tr_work {
  long first_group, end_group, first_item, end_item;
  char* local_memory;
};

// arguments[k] points to the k-th parameter: a pointer, or a scalar's bytes at any alignment.
extern "C" {
typedef void tr_entry(const void* const* arguments, const tr_work* work);
}

// What a kernel asks of its backend, which fills the kernel's variable `tr_host` on loading it.
// A site is an index into KernelText::sites.
struct tr_services {
  void (*barrier)(int site);
  // Called while polling for another group.
  void (*pause)();
  // The running group's memory for a `__local` variable that C code declares.
  void* (*local_variable)(int slot, unsigned long bytes, unsigned long alignment);

  // The rest is for sim alone.
  void (*subgroup_barrier)(int site);
  unsigned (*shuffle)(unsigned word, int from_lane, int site);
  unsigned long (*ballot)(int predicate, int site);
  // Called before each access through a pointer. It does not return from a bad one.
  void (*access)(const volatile void* address, unsigned long bytes, int kind, int site);
  // Called after each atomic operation: a point at which other groups may run.
  void (*after_atomic)(const volatile void* address, int wrote);
  // Does not return.
  void (*bad_index)(long index, long extent, int site);
};

// On sim, the kernel's variable `tr_running`, through which the backend switches from one work-item to another.
struct tr_running_item {
  int* site;
  // Accesses to these need no check, and they are the most common.
  unsigned long stack, stack_bytes, arguments, argument_bytes;
};

enum { tr_access_read, tr_access_write, tr_access_atomic };

#endif
