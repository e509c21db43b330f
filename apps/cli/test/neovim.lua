-- Uses the server as a person would, in a.c, and prints what Neovim showed.
local function wait_for(what, find)
  local found
  assert(vim.wait(60000, function()
    found = find()
    return found
  end), "waited in vain for " .. what)
  return found
end

local function hints()
  local shown = vim.lsp.inlay_hint.get({ bufnr = 0 })
  table.sort(shown, function(a, b) return a.inlay_hint.position.line < b.inlay_hint.position.line end)
  return vim.tbl_map(function(hint) return hint.inlay_hint.label end, shown)
end

local function line(number)
  return vim.fn.getline(number)
end

local seen = {}
vim.cmd("filetype on")
vim.cmd.edit("a.c")
seen.hints = wait_for("hints", function() return #hints() > 0 and hints() end)
seen.errors = vim.tbl_map(function(each) return each.lnum + 1 end, wait_for("a race", function()
  local errors = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
  return #errors > 0 and errors
end))

vim.api.nvim_win_set_cursor(0, { 2, 3 })
vim.lsp.buf.hover()
local window = wait_for("the hover", function() return vim.b.lsp_floating_preview end)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")

vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, "Grant") end })
seen.granted = wait_for("the action", function() return line(2):find("//") and line(2) end)

vim.cmd([[silent %s/i - 1/i/]])
seen.hintsAfterEdit = wait_for("new hints", function() return hints()[2] == "parallel" and hints() end)
io.write(vim.json.encode(seen))
