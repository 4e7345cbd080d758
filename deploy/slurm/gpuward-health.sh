#!/bin/sh
# Slurm's HealthCheckProgram takes no arguments, and is given no PATH.
export PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
exec /opt/gpuward/bin/gpuward fleet slurm --health-check --config /etc/gpuward/config.toml "$@"
