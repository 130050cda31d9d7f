-- Prints a heading over columns, and returns what prints a row from a label and a table or function of the column.
return function(title, columns)
  local function row(label, cells)
    local line = ("  %-26s"):format(label)
    for _, column in ipairs(columns) do
      local cell
      if type(cells) == "function" then cell = cells(column) else cell = cells[column] end
      local format = ("%%%ds"):format(math.max(12, #tostring(column) + 1))
      line = line .. format:format(type(cell) == "number" and ("%.2f"):format(cell) or cell or "-")
    end
    print(line)
  end
  print("\n  " .. title)
  row("", tostring)
  return row
end
