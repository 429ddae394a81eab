/**
 * One language family per line: fence labels, a bar, then file types (see `getFileType`). A label that is also a file type
 * need not be listed. A block with any of a family's labels may be a file of any of its types.
 */
const FAMILIES = `
python python3 | py pyi pyw
javascript node nodejs typescript react | js mjs cjs jsx ts mts cts tsx wxs gs
html xhtml vue svelte xml jinja jinja2 django handlebars razor | html htm xhtml vue svelte astro xml svg xsd xsl xaml plist pom csproj vcxproj props config ui qrc wxml jsp ejs hbs j2 cshtml razor erb launch urdf
css | css scss sass less wxss qss
json jsonc json5 | json jsonc json5 jsonl ipynb webmanifest babelrc eslintrc prettierrc
yaml | yaml yml
ini properties dotenv systemd nginx apache | ini toml cfg conf cnf config properties env service timer desktop editorconfig npmrc htaccess
bash shell shellscript | sh bash zsh fish bashrc zshrc bash_profile env gitignore dockerignore
powershell pwsh | ps1 psm1
batch | bat cmd
c cpp c++ arduino cuda objective-c objc | c h cpp cc cxx hpp hh ino cu m mm
csharp c# | cs
java | java
kotlin groovy | kt kts groovy gradle jenkinsfile
golang | go mod
rust | rs
ruby | rb rake gemspec gemfile rakefile vagrantfile
perl | pl pm
matlab octave | m
markdown | md mdx mdc
latex bibtex | tex sty cls bib
mysql postgresql postgres sqlite plsql tsql | sql
docker | dockerfile containerfile
make | makefile mk
cmake | cmake cmakelists.txt
protobuf | proto
terraform hcl | tf tfvars hcl
graphql | graphql gql
haskell | hs
elixir | ex exs
erlang | erl
clojure | clj
julia | jl
solidity | sol
assembly nasm | asm s
verilog systemverilog | v sv
vhdl | vhd vhdl
vba vbnet vbscript | vb bas vbs
fortran | f90 f
pascal delphi | pas
gdscript | gd
glsl hlsl | glsl vert frag hlsl shader
mermaid | mmd
diff | diff patch
| php
| swift
| dart
| scala
| lua
| r
| zig
| prisma
| qml
| rst
| csv tsv
| txt gitignore dockerignore gitattributes procfile caddyfile`;

interface Family {
  labels: string[];
  fileTypes: string[];
}

const splitTokens = (text = ""): string[] => text.split(" ").filter(Boolean);
const families = FAMILIES.trim()
  .split("\n")
  .map((line): Family => ({ labels: splitTokens(line.split("|")[0]), fileTypes: splitTokens(line.split("|")[1]) }));
const FILE_TYPES = new Set(families.flatMap(({ fileTypes }) => fileTypes));
/** The labels whose extension is not their family's first file type. */
const EXTENSION_OVERRIDES = new Map(
  Object.entries({ typescript: "ts", "c++": "cpp", "objective-c": "m", objc: "m", nginx: "conf", dotenv: "env" }),
);

const findLanguageFamily = (language: string): Family | undefined =>
  families.find(({ labels }) => labels.includes(language)) ??
  families.find(({ fileTypes }) => fileTypes.includes(language));

export const getBaseName = (path: string): string => path.split(/[/\\]/).at(-1) ?? "";

/** Returns the lower-case extension of `path`, or the special name in `Makefile`, `Dockerfile.dev` or `.env.local`. */
export function getFileType(path: string): string {
  const name = getBaseName(path);
  const [specialName] = /^(?:Dockerfile(?=\.)|[A-Z][a-z]+file$|\.env(?=\.)|CMakeLists\.txt$)/.exec(name) ?? [];
  return (specialName?.replace(/^\./, "") ?? /\.(\w+)$/.exec(name)?.[1] ?? "").toLowerCase();
}

export const isKnownFile = (path: string): boolean => FILE_TYPES.has(getFileType(path));

export const isPlainTextLanguage = (language: string): boolean =>
  ["", "text", "txt", "plain", "plaintext"].includes(language);

export const isShellLanguage = (language: string): boolean => findLanguageFamily(language)?.labels[0] === "bash";

export function matchesFileType(language: string, path: string): boolean {
  const fileType = getFileType(path);
  if (isPlainTextLanguage(language)) return FILE_TYPES.has(fileType);
  return fileType === language || (findLanguageFamily(language)?.fileTypes.includes(fileType) ?? false);
}

export function getLanguageExtension(language: string): string {
  if (FILE_TYPES.has(language)) return language === "bash" ? "sh" : language;
  return EXTENSION_OVERRIDES.get(language) ?? findLanguageFamily(language)?.fileTypes[0] ?? "txt";
}
