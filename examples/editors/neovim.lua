-- Neovim 0.11 or later. Put this in init.lua.
vim.lsp.config("loopscope", {
  cmd = { "loopscope", "lsp" },
  filetypes = { "c", "cpp", "fortran" },
  root_markers = { "compile_commands.json", ".git" },
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("loopscope")
