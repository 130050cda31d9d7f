-- docs/results.csv, which `./dev papers` writes, against the list of the papers' figures.

tags { "smoke", "nightly" }

local papers = require "_papers"

local folder = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$")

scenario {
  name = "the results have one row for each published figure, with the paper's value",
  platforms = { "ssd-plain" },
  run = function()
    local expected, found = {}, {}
    for id, figure in pairs(papers.PUBLISHED) do expected[id] = { figure.published, figure.unit } end
    for line in io.lines(folder .. "../../docs/results.csv") do
      local id, published, unit = line:gsub('"[^"]*"', ""):match("^([^,]*),[^,]*,[^,]*,([^,]*),([^,]*),")
      assert(not found[id], id .. " has two rows")
      found[id] = id ~= "id" and { tonumber(published), unit } or nil
    end
    expect.equal(found, expected)
  end,
}
