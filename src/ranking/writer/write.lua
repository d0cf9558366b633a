#!lua flags=allow-oom
-- Changes rankings and moves the ranker's state, if the state is still the expected one. It must
-- run on a full Redis too, since the log is only trimmed behind it.
--
-- KEYS: the state, the list of the ranker's keys, then each key to change.
-- ARGV: the expected state, the next state, then for each key its type, its action (add, set or
--       drop), its TTL (0 for none), a count, that many members, and their views.

local call, keys, args = redis.call, KEYS, ARGV
if (call('GET', keys[1]) or '') ~= args[1] then
  return 0
end
-- Redis does not roll back a failed script. This invalid state then forces a rebuild.
call('SET', keys[1], 'interrupted')

-- A call costs more than the write that it makes, so all of a key's members share each call.
local types = {
  zset = { read = 'ZMSCORE', write = 'ZADD', remove = 'ZREM', member_offset = 2, views_offset = 1 },
  hash = { read = 'HMGET', write = 'HSET', remove = 'HDEL', member_offset = 1, views_offset = 2 },
}

local function write_scores(key, type, is_added, first, count)
  local old = is_added and call(type.read, key, unpack(args, first, first + count - 1))
  local written, length, removed = {}, 0, {}
  for i = 1, count do
    local member, views = args[first + i - 1], args[first + count + i - 1]
    if old and old[i] then views = old[i] + views end
    if tonumber(views) > 0 then
      written[length + type.member_offset], written[length + type.views_offset] = member, views
      length = length + 2
    else
      removed[#removed + 1] = member
    end
  end
  if written[1] then call(type.write, key, unpack(written)) end
  if removed[1] then call(type.remove, key, unpack(removed)) end
end

local function register_key(key, ttl)
  local now = call('TIME')[1]
  if ttl ~= '0' then call('EXPIRE', key, ttl) end
  call('ZADD', keys[2], ttl == '0' and '+inf' or now + ttl, key)
  call('ZREMRANGEBYSCORE', keys[2], '-inf', now - 60)
end

local index = 3
for k = 3, #keys do
  local key, type, action, ttl, count = keys[k], unpack(args, index, index + 3)
  if action == 'drop' then
    call('UNLINK', key)
    call('ZREM', keys[2], key)
  else
    local is_new = call('EXISTS', key) == 0
    write_scores(key, types[type], action == 'add', index + 4, tonumber(count))
    if is_new then register_key(key, ttl) end
  end
  index = index + 4 + 2 * count
end
call('SET', keys[1], args[2])
return 1
