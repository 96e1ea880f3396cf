-- For wrk. Arguments: a file with one request body a line, and a seed. The last line printed is JSON.
local requests, threads = {}, {}
failures, first_failure = 0, ""

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  for body in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body))
  end
  math.randomseed(tonumber(arguments[2]))
end

function request()
  return requests[math.random(#requests)]
end

function response(status, headers, body)
  -- The search stops at each first letter, and JSON full of digests has far more of " and e than of r.
  if status ~= 200 or body:find('rrors":', 1, true) or not body:find('"data":{', 1, true) then
    if failures == 0 then first_failure = status .. " " .. body:sub(1, 300) end
    failures = failures + 1
  end
end

function done(summary, latency)
  local errors, thread = summary.errors, threads[1]
  io.stderr:write(thread:get("first_failure"))
  print(string.format(
    '{"requests":%d,"micros":%d,"bytes":%d,"p50":%d,"p99":%d,"failures":%d}',
    summary.requests, summary.duration, summary.bytes, latency:percentile(50), latency:percentile(99),
    thread:get("failures") + errors.connect + errors.read + errors.write + errors.timeout
  ))
end
