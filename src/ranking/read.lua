#!lua flags=no-writes
-- Reads the ranker's state and several rankings atomically.
--
-- KEYS: the state, then each key to read.
-- ARGV: for each key a command, and its arguments as a JSON array.
--
-- Each result is one space-separated string: an array of thousands is far slower to send and parse.

local results = {}
for k = 2, #KEYS do
  local values = redis.call(ARGV[2 * k - 3], KEYS[k], unpack(cjson.decode(ARGV[2 * k - 2])))
  for i = 1, #values do values[i] = values[i] or '0' end
  results[k - 1] = table.concat(values, ' ')
end
return { redis.call('GET', KEYS[1]) or '', results }
