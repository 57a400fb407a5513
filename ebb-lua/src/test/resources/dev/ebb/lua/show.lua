-- Runs the chunk in ARGV[1], and returns its results or its error as one printable line.
local function show(value)
  if type(value) == 'string' then
    return "'" .. value:gsub('[^ -~]', function(c) return '\\' .. c:byte() end) .. "'"
  elseif type(value) == 'table' then
    local parts = {}
    for key, element in pairs(value) do
      parts[#parts + 1] = show(key) .. '=' .. show(element)
    end
    table.sort(parts)
    return '{' .. table.concat(parts, ' ') .. '}'
  elseif type(value) == 'number' then
    return string.format('%.17g', value)
  end
  return (tostring(value):gsub(':.*', ''))
end

local function describe(succeeded, ...)
  local parts = {}
  for i = 1, select('#', ...) do
    parts[i] = show((select(i, ...)))
  end
  return (succeeded and '' or 'error ') .. table.concat(parts, ', ')
end

local chunk, complaint = loadstring(ARGV[1], '=t')
return chunk and describe(pcall(chunk)) or 'invalid ' .. show(complaint)
