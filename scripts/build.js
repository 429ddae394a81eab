// Builds dist/. dsweb's code and third-party code never share a file, so the self-check can scan only dsweb's.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { loadSource } from "./loadSource.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const commonOptions = { absWorkingDir: root, bundle: true, platform: "node", target: "node20.19", logLevel: "warning" };

const ENTRY_POINTS = {
  cli: "src/frontends/cli/main.ts",
  importWorker: "src/archive/importWorker.ts",
  dsh: "src/frontends/dsh/plugin.ts",
};
// The rule file allows requests, navigation and new tabs in one named file each, so these are not merged into chunks.
const GUARDED_ENTRY_POINTS = {
  fetchAllowedRoute: "src/browser/fetchAllowedRoute.ts",
  navigate: "src/browser/navigate.ts",
  newTab: "src/browser/newTab.ts",
};

// Every frontend loads these first. They are injected into every file, so that they share one chunk.
const STARTUP_MODULES = [
  "src/sites/liveSiteList.ts",
  "src/browser/guard/selfCheck.ts",
  "src/shared/text.ts",
  "src/i18n/language.ts",
];
// Most commands that read a chat need these and their imports.
const CORE_MODULES = [
  "src/sources/fileSource.ts",
  "src/sources/sourceSet.ts",
  "src/operations/readChat.ts",
  "src/model/period.ts",
  "src/model/roundRanges.ts",
];

const getVendorName = (specifier) => specifier.replace(/^@/, "").replaceAll("/", "-");

/** Rewrites imports of bundled libraries to dist/vendor/, and adds their specifiers to `libraries`. */
const createExternalsPlugin = (libraries) => ({
  name: "externals",
  setup(bundler) {
    bundler.onResolve({ filter: /\/(fetchAllowedRoute|navigate|newTab)\.ts$/ }, ({ path, kind }) =>
      kind === "entry-point" ? undefined : { path: `./${basename(path, ".ts")}.js`, external: true },
    );
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) => {
      if (kind === "entry-point") return undefined;
      if (isBuiltin(path) || path in manifest.dependencies) return { path, external: true };
      libraries.add(path);
      return { path: `./vendor/${getVendorName(path)}.js`, external: true };
    });
  },
});

/** Replaces `liveSiteList.ts` with its values, so that importing it does not load the registry and the parsers. */
function createSiteListPlugin() {
  const contents = JSON.stringify({ ...loadSource("src/sites/liveSiteList.ts") });
  return {
    name: "site-list",
    setup: (bundler) => bundler.onLoad({ filter: /liveSiteList\.ts$/ }, () => ({ loader: "json", contents })),
  };
}

/** Returns a function that lists the files that `roots` import statically, at any depth, and `roots` themselves. */
async function loadImportGraph(options) {
  const { metafile } = await build({ ...options, packages: "external", metafile: true, write: false });
  return (roots) => {
    const paths = new Set(roots);
    for (const importer of paths) {
      for (const { path, kind, external } of metafile.inputs[importer].imports)
        if (kind === "import-statement" && !external) paths.add(path);
    }
    return [...paths];
  };
}

/**
 * Node takes about 1 ms to load a chunk, and esbuild makes one for each distinct set of entry points that reach a file.
 * This plugin adds imports of all `CORE_MODULES` to each file that depends on a part of them, so they share a chunk.
 */
function createCoreChunkPlugin(listImports) {
  const startupPaths = listImports(STARTUP_MODULES);
  const corePaths = listImports(CORE_MODULES).filter((path) => !startupPaths.includes(path));
  const coreImports = CORE_MODULES.map((path) => `import ${JSON.stringify(join(root, path))};`).join("");
  const isCore = (path) => corePaths.includes(path);
  return {
    name: "core-chunk",
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const sourcePath = relative(root, path).replaceAll("\\", "/");
        if (isCore(sourcePath) || !listImports([sourcePath]).some(isCore)) return undefined;
        return { loader: "ts", contents: readFileSync(path, "utf8") + coreImports };
      });
    },
  };
}

async function buildOwnCode() {
  const libraries = new Set();
  const options = {
    ...commonOptions,
    entryPoints: { ...ENTRY_POINTS, ...GUARDED_ENTRY_POINTS },
    outdir: "dist",
    format: "esm",
    splitting: true,
    loader: { ".css": "text" },
    define: { DSWEB_VERSION: JSON.stringify(manifest.version) },
    plugins: [createSiteListPlugin()],
  };
  const coreChunkPlugin = createCoreChunkPlugin(await loadImportGraph(options));
  const plugins = [...options.plugins, createExternalsPlugin(libraries), coreChunkPlugin];
  await build({ ...options, inject: STARTUP_MODULES, plugins });
  return [...libraries];
}

/** Bundles each of `libraries` into one file, which loads faster than a tree of modules. */
async function buildVendorCode(libraries) {
  const { metafile } = await build({
    ...commonOptions,
    entryPoints: Object.fromEntries(libraries.map((library) => [getVendorName(library), library])),
    outdir: "dist/vendor",
    format: "esm",
    mainFields: ["module", "main"],
    splitting: true,
    minify: true,
    loader: { ".css": "text", ".woff2": "base64" },
    legalComments: "none",
    metafile: true,
    banner: { js: 'const require=process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  return Object.keys(metafile.inputs);
}

/** DSH loads a plugin's client as a classic script that registers a CommonJS factory, and provides React. */
async function buildPluginPage() {
  const id = JSON.stringify(manifest.name);
  await build({
    ...commonOptions,
    entryPoints: { "dsh-client": "src/frontends/dsh/client/index.tsx" },
    outdir: "dist",
    platform: "browser",
    target: "es2022",
    format: "cjs",
    packages: "external",
    loader: { ".css": "text" },
    banner: { js: `window.__ModuleLoader__.load({ id: ${id}, factory(require) { const module = { exports: {} };` },
    footer: { js: "return module.exports; } });" },
  });
}

function writeLicences(bundledFiles) {
  const packages = new Set(bundledFiles.map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]));
  const notices = [...packages].filter(Boolean).map((directory) => {
    const readPackageFile = (name) => readFileSync(join(root, directory, name), "utf8");
    const { name, version, license } = JSON.parse(readPackageFile("package.json"));
    const texts = readdirSync(join(root, directory)).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(readPackageFile)].join("\n\n");
  });
  writeFileSync(join(root, "dist/vendor/LICENSES.txt"), notices.sort().join("\n\n----\n\n"));
}

/** Writes all demo chats to one file, so that `--demo` need not scan a directory. */
function mergeDemoChats() {
  const chats = readdirSync(join(root, "demo")).map((name) =>
    JSON.parse(readFileSync(join(root, "demo", name), "utf8")),
  );
  writeFileSync(join(root, "dist/demo.json"), JSON.stringify(chats));
}

rmSync(join(root, "dist"), { recursive: true, force: true });
mkdirSync(join(root, "dist/vendor"), { recursive: true });
writeLicences(await buildVendorCode(await buildOwnCode()));
await buildPluginPage();
mergeDemoChats();
