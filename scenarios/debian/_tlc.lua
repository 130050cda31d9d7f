-- The small drives of scenarios/tlc.

local _, path = ...
return dofile(path:match("^(.-)[^/]*$") .. "../tlc/_drives.lua")
