#!/bin/sh
# The job of the Debian guest: SQLite on ext4 on the drive, and Redis over the loopback interface.
set -e
mke2fs -q -t ext4 /dev/nvme0n1 256M
mount /dev/nvme0n1 /mnt
sqlite3 /mnt/rows.db "
    create table t(key integer primary key, value);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000)
        insert into t select i, hex(i * i * 7919 % 1000003) from n;
    create index by_value on t(value);
    select 'rows', count(distinct value), sum(length(value)) from t;"
redis-server --dir /mnt --daemonize yes >/dev/null
until redis-cli ping >/dev/null 2>&1; do sleep 0.01; done
redis-benchmark -q -n 10000 -c 10 -r 10000 -t set,get,incr >/dev/null
redis-cli save
