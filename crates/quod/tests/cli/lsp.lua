-- Neovim runs this in the folder that lsp.rs makes.

local function await(what, is_done)
  assert(vim.wait(60000, is_done, 20), what .. ": " .. vim.inspect(vim.diagnostic.get(0)))
end

local function await_error(words)
  await(words, function()
    local first = vim.diagnostic.get(0)[1]
    return first ~= nil and first.message:find(words, 1, true) ~= nil
  end)
  return vim.diagnostic.get(0)[1]
end

local function lines()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function scenario()
  local id = vim.lsp.start_client({ cmd = { os.getenv("QUOD"), "lsp", "--", "--timeout=0" }, root_dir = vim.fn.getcwd() })
  local client = vim.lsp.get_client_by_id(id)
  local function open(name)
    vim.cmd("hide edit " .. vim.fn.fnameescape(name))
    vim.lsp.buf_attach_client(0, id)
  end
  local function ask(method, parameters)
    parameters.textDocument = { uri = vim.uri_from_bufnr(0) }
    return client.request_sync(method, parameters, 60000, 0).result
  end

  -- This run never ends, so its refutation must come first, and the edit must end it.
  open("a.c")
  assert(await_error("zero").lnum == 2)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { "int f(void) {", "  return 1 +;", "}" })
  assert(await_error("expected").lnum == 1)

  open("my é.c")
  local fault = await_error("zero")
  assert(fault.lnum == 8 and fault.col == #"    return /* 𝒙 */ ", vim.inspect(fault))
  vim.api.nvim_buf_set_lines(0, 8, 9, true, { "    return 10 / j;" })
  await("the repair", function()
    return #vim.diagnostic.get(0) == 0
  end)

  local here = { line = 4, character = 8 }
  local hover = ask("textDocument/hover", { position = here }).contents.value
  assert(hover:find("i ∈ [0, 99]", 1, true) and hover:find("[overflow]: i++", 1, true), hover)

  local action = ask("textDocument/codeAction", { range = { start = here, ["end"] = here }, context = { diagnostics = {} } })[1]
  ask("workspace/executeCommand", { command = action.command, arguments = action.arguments })
  await("the annotations", function()
    return lines():find("int i = 0, j = 0;\n    /%*@ loop invariant .*%*/\n    while") ~= nil
  end)

  -- The server waits for all its work before it exits.
  client.stop()
  await("the exit", client.is_stopped)
end

local has_passed, fault = pcall(scenario)
io.stderr:write(has_passed and "every step passed" or fault)
vim.cmd(has_passed and "qall!" or "cquit")
