#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>

namespace treadle::detail {

/// A vector that holds up to `Inline` items without allocating. It is ours so that users need no other headers.
template <class T, size_t Inline>
class SmallVector {
 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  SmallVector() {}  // NOLINT(modernize-use-equals-default): that would zero the storage
  SmallVector(std::initializer_list<T> items) : SmallVector(items.begin(), items.end()) {}
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    append(first, last);
  }
  SmallVector(const SmallVector& other) { append(other.begin(), other.end()); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other.begin(), other.end());
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      take(other);
    }
    return *this;
  }
  [[gnu::always_inline]] ~SmallVector() {
    std::destroy(begin(), end());
    if (capacity_ > Inline) [[unlikely]]
      std::allocator<T>().deallocate(data_, capacity_);
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t k) { return data_[k]; }
  const T& operator[](size_t k) const { return data_[k]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  /// The arguments must not refer to items of this vector.
  template <class... Arguments>
  [[gnu::always_inline]] T& emplace_back(Arguments&&... arguments) {
    reserve(size_ + 1);
    T* place = data_ + size_;
    new (place) T(std::forward<Arguments>(arguments)...);
    ++size_;
    return *place;
  }
  [[gnu::always_inline]] void push_back(T item) { emplace_back(std::move(item)); }
  void pop_back() { std::destroy_at(data_ + --size_); }
  template <class Iterator>
  [[gnu::always_inline]] void append(Iterator first, Iterator last) {
    for (; first != last; ++first) emplace_back(*first);
  }
  void resize(size_t size, T filler = T()) {
    while (size_ > size) pop_back();
    while (size_ < size) emplace_back(filler);
  }
  void clear() {
    std::destroy(begin(), end());
    size_ = 0;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    if (a.size_ != b.size_) return false;
    for (size_t k = 0; k < a.size_; ++k) {
      if (!(a[k] == b[k])) return false;
    }
    return true;
  }

 private:
  T* inline_data() { return reinterpret_cast<T*>(storage_); }

  // Warm calls are full of these vectors, so all but growing is inlined.
  [[gnu::always_inline]] void reserve(size_t needed) {
    if (needed > capacity_) [[unlikely]]
      grow(needed);
  }
  [[gnu::noinline]] void grow(size_t needed) {
    const size_t size = size_;
    T* larger = std::allocator<T>().allocate(2 * needed);
    std::uninitialized_move(begin(), end(), larger);
    release();
    data_ = larger, size_ = size, capacity_ = 2 * needed;
  }
  void release() {
    clear();
    if (capacity_ > Inline) std::allocator<T>().deallocate(data_, capacity_);
    data_ = inline_data(), capacity_ = Inline;
  }
  void take(SmallVector& other) {
    if (other.capacity_ > Inline) {
      data_ = std::exchange(other.data_, other.inline_data());
      capacity_ = std::exchange(other.capacity_, Inline);
      size_ = std::exchange(other.size_, 0);
    } else {
      for (T& item : other) new (data_ + size_++) T(std::move(item));
      other.clear();
    }
  }

  T* data_ = inline_data();
  size_t size_ = 0, capacity_ = Inline;
  alignas(T) std::byte storage_[sizeof(T[Inline])];
};

}  // namespace treadle::detail
