const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("loopscope").get("command");
  // On Windows, npm installs a command as a batch file, which only a shell can start.
  const server = { command, args, options: { shell: process.platform === "win32" } };
  const documentSelector = ["c", "cpp", "FortranFreeForm", "FortranFixedForm"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient("loopscope", "Loopscope", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
