-- The graph program's kernels once more, from the textbook and in floating point, on the graph that the drive holds.
-- Vertices count from zero, and -1 is the distance of one that cannot be reached.

local PAGE, PAGE_BLOCKS = 4096, 8
local reference = {}

local function read_pages(page, bytes)
  return host.read(page * PAGE_BLOCKS, (bytes + 511) // 512)
end

-- The layout is that of firmware/apps/storage/graph/graph.h. `arcs_lba` is where the arcs begin.
function reference.read()
  local _, vertices, arc_count = string.unpack("<i8i8i8", host.read(0, 1))
  local row_bytes = 8 * (vertices + 1)
  local arcs_page = 1 + (row_bytes + PAGE - 1) // PAGE
  local rows, arcs = read_pages(1, row_bytes), read_pages(arcs_page, 8 * arc_count)
  local graph = { vertices = vertices, arcs = arc_count, arcs_lba = arcs_page * PAGE_BLOCKS }
  for vertex = 0, vertices - 1 do
    local first, _, after = string.unpack("<I4I4I4", rows, 8 * vertex + 1)
    graph[vertex] = {}
    for arc = first, after - 1 do
      local target, weight = string.unpack("<I4I4", arcs, 8 * arc + 1)
      table.insert(graph[vertex], { target = target, weight = weight })
    end
  end
  return graph
end

local function filled(graph, value)
  local values = {}
  for vertex = 0, graph.vertices - 1 do values[vertex] = value end
  return values
end

-- Also returns the vertices in the order of their discovery, and the number of shortest paths to each.
function reference.bfs(graph, source)
  local depths, paths, queue = filled(graph, -1), filled(graph, 0), { source }
  depths[source], paths[source] = 0, 1
  for _, vertex in ipairs(queue) do
    for _, arc in ipairs(graph[vertex]) do
      if depths[arc.target] < 0 then
        depths[arc.target] = depths[vertex] + 1
        table.insert(queue, arc.target)
      end
      if depths[arc.target] > depths[vertex] then paths[arc.target] = paths[arc.target] + paths[vertex] end
    end
  end
  return depths, queue, paths
end

-- Dijkstra's.
function reference.sssp(graph, source)
  local distances, offers = filled(graph, -1), { [source] = 0 }
  while next(offers) do
    local nearest
    for vertex, offer in next, offers do
      if not nearest or offer < offers[nearest] then nearest = vertex end
    end
    distances[nearest], offers[nearest] = offers[nearest], nil
    for _, arc in ipairs(graph[nearest]) do
      if distances[arc.target] < 0 then
        offers[arc.target] = math.min(offers[arc.target] or math.maxinteger, distances[nearest] + arc.weight)
      end
    end
  end
  return distances
end

function reference.cc(graph)
  local lowest = {}
  for vertex = 0, graph.vertices - 1 do
    if not lowest[vertex] then
      for _, member in ipairs((select(2, reference.bfs(graph, vertex)))) do lowest[member] = vertex end
    end
  end
  return lowest
end

function reference.pagerank(graph, iterations)
  local ranks = filled(graph, 1 / graph.vertices)
  for _ = 1, iterations do
    local pushed = filled(graph, 0.15 / graph.vertices)
    for vertex = 0, graph.vertices - 1 do
      for _, arc in ipairs(graph[vertex]) do
        pushed[arc.target] = pushed[arc.target] + 0.85 * ranks[vertex] / #graph[vertex]
      end
    end
    ranks = pushed
  end
  return ranks
end

function reference.bc(graph, sources)
  local centrality = filled(graph, 0)
  for _, source in ipairs(sources) do
    local depths, order, paths = reference.bfs(graph, source)
    local dependencies = filled(graph, 0)
    for index = #order, 2, -1 do
      local vertex = order[index]
      centrality[vertex] = centrality[vertex] + dependencies[vertex]
      for _, arc in ipairs(graph[vertex]) do
        if depths[arc.target] < depths[vertex] then
          dependencies[arc.target] = dependencies[arc.target]
            + paths[arc.target] / paths[vertex] * (1 + dependencies[vertex])
        end
      end
    end
  end
  return centrality
end

return reference
