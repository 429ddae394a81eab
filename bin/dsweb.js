#!/usr/bin/env node
// npm links a command only if its file exists, and npm 12 builds nothing when it installs a clone. So this file is
// committed, and builds dsweb on first use.
const program = new URL("../dist/cli.js", import.meta.url);
if (!process.getBuiltinModule("fs").existsSync(program)) await import("../scripts/setup.js");
await import(program);
