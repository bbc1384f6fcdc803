#!/usr/bin/env bash
# Runs a program on ranks of this machine, with one thread each. They talk only through shared memory and loopback, and
# there may be more of them than cores. The settings are Open MPI's; other launchers ignore them.
# Usage: on-ranks.sh COUNT PROGRAM [ARGUMENT...]
set -euo pipefail

export TREADLE_THREADS=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
# Containers often run as root, and forbid one process to read another's memory.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_btl_vader_single_copy_mechanism=${OMPI_MCA_btl_vader_single_copy_mechanism:-none}
exec mpirun -n "$@"
