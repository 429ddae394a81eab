import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extractChatCodeBlocks } from "../../src/code/codeBlocks.ts";
import { planFiles } from "../../src/code/filePlan.ts";
import { createChat, formatCodeFence } from "../support/chats.ts";

const extractAnswerBlocks = (answer) => extractChatCodeBlocks(createChat(["q", answer]));
const extractNames = (answer) => extractAnswerBlocks(answer).map(({ name }) => name);

describe("a block is named", () => {
  test.each([
    ['ts title="src/my app.ts"', "src/my app.ts", "ts"],
    ["ts:src/app.ts", "src/app.ts", "ts"],
    ["python app.py", "app.py", "python"],
    ["js filename=a.js {1,3}", "a.js", "js"],
    ["js [vite.config.js]", "vite.config.js", "js"],
    ["src/app.py", "src/app.py", "py"],
    ["app.py", "app.py", "py"],
    ["12:20:src/app.go", "src/app.go", "go"],
    ["sh:bin/setup", "bin/setup", "sh"],
    ["cs:Src\\App.cs", "Src/App.cs", "cs"],
    ["text LICENSE.third", "LICENSE.third", "text"],
    ["C++ {.numberLines}", undefined, "c++"],
  ])("by the fence %s", (info, name, language) => {
    expect(extractAnswerBlocks(formatCodeFence(info, "x"))).toMatchObject([{ name, language }]);
  });

  test.each([
    ["### 2. `src/db.ts` (the pool)", "ts", "src/db.ts"],
    ["## Step 3: Create app.py\n\nThis function returns the sum:", "python", "app.py"],
    ["main.rs\n-------", "rust", "main.rs"],
    ["**文件：** `配置/数据库.yaml`", "yaml", "配置/数据库.yaml"],
    ["#### 1. 爬虫.py", "python", "爬虫.py"],
    ["把下面的代码保存为main.py文件，然后运行：", "python", "main.py"],
    ["在根目录创建.env文件：", "bash", ".env"],
    ["**入口文件（src/index.js）**", "javascript", "src/index.js"],
    ["Create `b.py`, which imports `a.py`:", "python", "b.py"],
    ["Save this as run.py and run it.", "", "run.py"],
    ["Here is index.html, which loads style.css:", "html", "index.html"],
    ["**`app/[id]/page.tsx`**\n\nIt shows one item.", "tsx", "app/[id]/page.tsx"],
    ["**pkg/\\_\\_init\\_\\_.py**", "python", "pkg/__init__.py"],
    ["**__init__.py**", "python", "__init__.py"],
    ["**.github/workflows/ci.yml**", "yaml", ".github/workflows/ci.yml"],
    ["Your Dockerfile:", "dockerfile", "Dockerfile"],
    ["**CMakeLists.txt**", "cmake", "CMakeLists.txt"],
    ["`requirements.txt`:", "", "requirements.txt"],
    ["`.gitignore`:", "gitignore", ".gitignore"],
    ["`.gitignore`:", "bash", ".gitignore"],
    ["`shader.wgsl`:", "wgsl", "shader.wgsl"],
    ["A Node.js server, ./server.js:", "js", "server.js"],
  ])("by the text %j", (text, language, name) => {
    expect(extractNames(`${text}\n${formatCodeFence(language, "x=1")}`)).toEqual([name]);
  });

  test.each([
    ["js", "// src/a.js", "src/a.js"],
    ["python", "#!/usr/bin/env python3\n# -*- coding: utf-8 -*-\n# File: tool.py", "tool.py"],
    ["php", "<?php\n// index.php", "index.php"],
    ["html", "<!-- templates/base.html -->", "templates/base.html"],
    ["css", "/* style.css */", "style.css"],
    ["sql", "-- 文件名：schema.sql", "schema.sql"],
    ["yaml", "# app.yml - 数据源配置", "app.yml"],
    ["python", "# see utils.py for more", undefined],
    ["python", "# utils.py does the rest", undefined],
    ["python", "# np.array", undefined],
  ])("by a first-line comment in %s: %j", (language, comment, name) => {
    expect(extractNames(formatCodeFence(language, `${comment}\nx`))).toEqual([name]);
  });

  test("once under a heading, past the command that installs what it needs", () => {
    const blocks = [
      formatCodeFence("bash", "pip install flask"),
      formatCodeFence("python", "app = 1"),
      formatCodeFence("python", "print(app)"),
    ];
    expect(extractNames(`### app.py\n\n${blocks.join("\n\n")}`)).toEqual([undefined, "app.py", undefined]);
  });

  test("as a document, by its file name or its title", () => {
    const documents = [
      { type: "document", name: "src/game.py", language: "python", text: "x" },
      { type: "document", name: "Snake: v1.2", language: "typescript", text: "x" },
      { type: "document", name: "计划", text: "# x" },
    ];
    expect(extractNames(documents)).toEqual(["src/game.py", "Snake v1.2.ts", "计划.md"]);
  });
});

test.each([
  ["Start `main.py`:", "bash", "python main.py"],
  ["Start `main.py`:", "", "python main.py"],
  ["Start `main.py`:", "python", "python main.py"],
  ["Make `deploy.sh` executable:", "bash", "chmod +x deploy.sh"],
  ["Create `.env`:", "bash", "cp .env.example .env"],
  ["For `requirements.txt`:", "", "pip install -r requirements.txt"],
  ["`main.py` prints:", "", "42"],
  ["`main.py` prints:", "python", "[1, 2]"],
  ["运行 main.py 的结果：", "text", "42"],
  ["With `config.json` the server returns this:", "json", "{}"],
  ["My main.py:", "python", 'Traceback (most recent call last):\n  File "main.py", line 1'],
  ["From app.js:", "", "TypeError: x is not a function\n    at f (app.js:1:2)"],
  ["Where to put main.py:", "", "project/\n├── main.py\n└── lib/"],
  ["With `utils.py` in place:", "python", "from utils import add"],
  ["With `db.js` in place:", "js", 'const db = require("./db");'],
  ["With `list.h` in place:", "c", '#include "list.h"'],
  ["### lib.py\n\nUsage:", "python", "add(1, 2)"],
  ["In Node.js:", "js", "x"],
  ["With `os.path` and `df.plot`:", "python", "x"],
  ["As at https://example.com/a.py:", "python", "x"],
  ["For every *.py or `.py` file:", "python", "x"],
  ["Both a.py and b.py have:", "python", "x"],
  ["In a.py:", "diff", "-a\n+b"],
])("the block after %j in %j is not that file", (text, language, code) => {
  expect(extractNames(`${text}\n${formatCodeFence(language, code)}`)).toEqual([undefined]);
});

test("a fence in a list or quote loses only its container prefix", () => {
  const listed = "1. `a.py`:\n   ```python\n   if a:\n\n       b\n   ```";
  const quoted = "> b.md:\n> ```md\n> > kept\n>\n>  x\n> ```";
  expect(extractAnswerBlocks(`${listed}\n\n${quoted}`)).toMatchObject([
    { name: "a.py", code: "if a:\n\n    b" },
    { name: "b.md", code: "> kept\n\n x" },
  ]);
});

test("a README keeps the fences inside it", () => {
  const readme = `# Tool\n\n${formatCodeFence("bash", "make")}\n\nLayout:\n${formatCodeFence("", "src/")}\n\nThe end.`;
  expect(
    extractAnswerBlocks(`README.md:\n${formatCodeFence("markdown", readme)}\n\na.py:\n${formatCodeFence("py", "x")}`),
  ).toMatchObject([
    { name: "README.md", code: readme, incompleteKind: undefined },
    { name: "a.py", code: "x" },
  ]);
});

test.each([
  "// ... rest unchanged",
  "# … rest unchanged",
  "… rest unchanged",
  "/* ... */",
  "{/* ...existing code... */}",
  "<!-- rest of the file remains the same -->",
  "// Rest of your code",
  "# (other methods unchanged)",
  "// existing imports...",
  "# Keep the existing methods unchanged",
  "// imports omitted for brevity",
  "-- same as before",
  "[Previous code remains the same]",
  "    ...",
  "function a() { ... }",
  "foo(); // ...",
  "# 其余代码保持不变",
  "// ...其他方法",
  "// 其他配置...",
  "# 此处省略",
  "// 省略getter和setter",
  "// getter/setter 省略",
  "（其余部分同上）",
  "# 与之前相同",
])("%j elides code", (line) => {
  expect(extractAnswerBlocks(formatCodeFence("js", `a\n${line}\nb`))[0].incompleteKind).toBe("elided");
});

test.each([
  'print("Loading...")',
  'log("// ... rest unchanged")',
  "  ...rest,",
  "const { a, ...rest } = b;",
  "void f(int a, ...);",
  "x[..., 0]",
  "  ...(a ? b : c),",
  "// ... so this always succeeds",
  ">>> if a:\n...     other()\n...",
  "[...items]",
  "# wait for the server...",
  "// return the input unchanged",
  "// skip the rest of the line",
  "// read the rest of the file",
  "# if omitted, use the default",
  "# 保持宽高比不变",
  "# 超出部分显示省略号",
  "# 处理其他情况",
  "class A(Protocol):\n    def f(self):\n        ...",
])("%j does not elide code", (line) => {
  expect(extractAnswerBlocks(formatCodeFence("js", `a\n${line}\nb`))[0].incompleteKind).toBeUndefined();
});

test("an addition, and the rest of a cut-off block, are excerpts; a shorter rewrite is not", () => {
  const completeFile = `a.py:\n${formatCodeFence("py", "import os\n\ndef one():\n    return 1")}`;
  const getLastIncompleteKind = (first, question, second) =>
    extractChatCodeBlocks(createChat(["q", first, question, second])).at(-1).incompleteKind;
  expect(getLastIncompleteKind(completeFile, "more", `Add this to a.py:\n${formatCodeFence("py", "two = 2")}`)).toBe(
    "excerpt",
  );
  expect(getLastIncompleteKind(completeFile, "more", `在 a.py 中添加：\n${formatCodeFence("py", "two = 2")}`)).toBe(
    "excerpt",
  );
  expect(
    getLastIncompleteKind(completeFile, "less", `Updated a.py:\n${formatCodeFence("py", "two = 2")}`),
  ).toBeUndefined();
  expect(
    getLastIncompleteKind("a.py:\n```py\nimport os", "继续", `a.py:\n${formatCodeFence("py", "print(os.name)")}`),
  ).toBe("excerpt");
  expect(
    getLastIncompleteKind(completeFile, "more", formatCodeFence("py:a.py", "def two():\n    return one() + one() + 0")),
  ).toBe("excerpt");
  expect(
    getLastIncompleteKind(
      formatCodeFence("py:a.py", "a = 1\n".repeat(200)),
      "fix",
      formatCodeFence("py:a.py", "b = 2"),
    ),
  ).toBe("excerpt");
  expect(getLastIncompleteKind("a", "where", formatCodeFence("json:package.json", '"scripts": {}'))).toBe("excerpt");
  expect(getLastIncompleteKind("a.py:\n```py\nimport os", "继续", completeFile)).toBeUndefined();
});

test("whatever the names, planned paths are relative, distinct in any case, and outside .git", () => {
  const token = fc.constantFrom(
    ..."a A .py / \\ .. . .GiT git~1 C: con ~ 文 block-01 .txt".split(" "),
    " ",
    "\u200d",
    "\0",
  );
  const name = fc.array(token, { maxLength: 6 }).map((tokens) => tokens.join(""));
  fc.assert(
    fc.property(fc.array(fc.tuple(name, fc.boolean())), (named) => {
      const blocks = named.map(([name, cut], index) => ({
        number: index + 1,
        round: 1,
        language: "",
        name,
        code: "x",
        incompleteKind: cut ? "cut-off" : undefined,
      }));
      const paths = planFiles(blocks).files.map(({ path }) => path.toLowerCase());
      expect(new Set(paths).size).toBe(paths.length);
      for (const path of paths) {
        expect(paths.some((other) => other.startsWith(`${path}/`))).toBe(false);
        for (const part of path.split("/"))
          expect(part).not.toMatch(/^$|[. ]$|^\u200d*\.\u200d*git\u200d*$|^git~1$|^con(\.|$)|[\\:\p{Cc}]/u);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
