#!lua
-- Stores a batch of fingerprints and appends its visits, or appends a batch of tallies. Because of
-- the shebang, Redis at its memory limit rejects the script before it starts, never halfway.
--
-- KEYS: the visit log, then each visit's fingerprint set, or the tallies' last sequence number.
-- ARGV: the minimum time of the entry's id, the format version, the packed visits, the packed
--       tallies and the packed referrals. Then each set's packed TTL and the visits'
--       fingerprints as a JSON array, or the tallies' sequence number.
-- Returns a digit for each visit: 0 if its fingerprint was already stored.

local call, keys, args = redis.call, KEYS, ARGV
local new_flags = {}
if args[4] ~= '' then
  if tonumber(call('GET', keys[2]) or 0) >= tonumber(args[6]) then
    return ''
  end
  call('SET', keys[2], args[6], 'EX', 3 * 86400)
else
  local fingerprints = cjson.decode(args[7])
  for i = 2, #keys do
    -- Every set also holds 0, so that one SADD distinguishes a new set from a new member. Only a
    -- new set gets a TTL: renewing it would keep a busy set forever.
    local added = call('SADD', keys[i], fingerprints[i - 1], '0')
    if added == 2 then
      call('EXPIRE', keys[i], (struct.unpack('<I4', args[6], 4 * i - 7)))
    end
    new_flags[i - 1] = added == 0 and '0' or '1'
  end
end
new_flags = table.concat(new_flags)

local function append(run, id)
  return run('XADD', keys[1], id, 'format', args[2], 'visits', args[3], 'fresh', new_flags,
    'tallies', args[4], 'referrals', args[5])
end

-- After a restore or a failover, Redis's clock can be behind what Postgres has saved. An explicit
-- id fails only if the log is past it already.
local time = call('TIME')
local is_behind = time[1] * 1000 + time[2] / 1000 < tonumber(args[1])
if not is_behind or append(redis.pcall, args[1] .. '-*').err then
  append(call, '*')
end
return new_flags
