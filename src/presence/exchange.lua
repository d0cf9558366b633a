#!lua
-- Adds an instance's heartbeats to the stream, and returns the batches that it has not read.
--
-- KEYS: the stream.
-- ARGV: the batch or nothing, the id of the last batch that was read, the most batches to return,
--       and for how many milliseconds a batch is kept.

-- Heartbeats are soon sent again, so they go neither to disk nor to a replica.
redis.set_repl(redis.REPL_NONE)

local stream, batch, cursor = KEYS[1], ARGV[1], ARGV[2]
if batch ~= '' then
  redis.call('XADD', stream, '*', 'batch', batch)
  redis.call('PEXPIRE', stream, ARGV[4])
end
redis.call('XTRIM', stream, 'MINID', string.format('%d', redis.call('TIME')[1] * 1000 - ARGV[4]))

-- If the cursor's entry is missing, the stream was trimmed or lost, and its ids may have restarted.
local start = #redis.call('XRANGE', stream, cursor, cursor) == 1 and '(' .. cursor or '-'
return redis.call('XRANGE', stream, start, '+', 'COUNT', ARGV[3])
