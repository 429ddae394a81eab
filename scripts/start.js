// Runs dsweb from a checkout, on a current build.
import "./setup.js";

// npm runs scripts in the package root, but paths in the arguments are relative to the caller's directory, INIT_CWD.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../dist/cli.js");
