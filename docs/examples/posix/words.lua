scenario {
  name = "an ordinary program reads files on several threads",
  platforms = { "dax-plain", "fsencr" },
  run = function()
    file.write("/first", 0, "to be or not", "secret")
    file.write("/second", 0, "to be", "secret")
    local output = host.exec("build/words.elf", "env:COFFER_PASSPHRASE=secret", "first", "second")
    expect.equal(output, "be 33.3%\nnot 16.7%\nor 16.7%\nto 33.3%\n")
  end,
}
