#!lua flags=allow-oom
-- Acquires or renews a lease, unless another holder has it. A TTL of 0 releases it.
--
-- KEYS: the lease.
-- ARGV: the holder, the holder's previous name, and the TTL in milliseconds.
-- Returns 0 if another holder has it.

-- A lease is renewed each second, and is not worth a disk sync.
redis.set_repl(redis.REPL_NONE)
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] and holder ~= ARGV[2] then
  return 0
elseif ARGV[3] == '0' then
  redis.call('DEL', KEYS[1])
else
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
end
return 1
