// Detects placeholder comments for omitted code. An ellipsis or "unchanged" alone is common in complete files,
// so a comment counts only if it refers to the code itself.

const MAX_COMMENT_LENGTH = 200;
/** Group 1 captures a comment's text; group 2 a line that is in brackets or starts with an ellipsis. */
const COMMENT_OR_PLACEHOLDER =
  /(?:^|[\s{])(?:\/\/+|#+|\/\*+|<!--|--\s)\s*(.*)|^(?:[;%*]+\s|[([（【](?=[^"'`]*[)\]）】]$)|(?=\.{3}\s|\.{3}\P{ASCII}|…))(.*)/u;
const STRING = /"[^"]*"|'[^']*'/g;
const DOTS = String.raw`(?:\.{3,}|…+|。{3,})`;
const OMISSION_WORD = "(?:rest|other|more|existing|previous|remaining|same|etc)";
const CODE =
  "(?:code|file|class|implementations?|methods?|functions?|imports?|logic|content|config|configuration|settings|routes?|styles?|css|html|fields|handlers|components?|parts?|sections?|tests?)";
const SAME =
  "(?:unchanged|omitted|(?:the )?same(?: as (?:before|above|previous\\w*))?|as before|as above|as is|not shown)";
const CODE_ZH = "(?:代码|方法|函数|逻辑|内容|部分|配置|实现|样式|路由|导入|字段|组件)";
const SAME_ZH = "(?:不变|省略|同上|同前|相同|一样|照旧|原样|略$)";

const ELISIONS = [
  `^${DOTS}(?![\\w.]+(?:$|[,:()]))(?:$|.*(?:${DOTS}$|\\b(?:${OMISSION_WORD}|${CODE}|${SAME})\\b|[\\u4e00-\\u9fff]))`,
  `^(?:\\w+ )?${OMISSION_WORD}\\b.*${DOTS}$`,
  `^(?:(?:and|keep|add) )?(?:the )?(?:rest|remainder) of (?:the |your |my )?(?:\\w+ ){0,2}${CODE}(?:$| (?:here|goes|remains?|stays?|is|${SAME})|\\W*$)`,
  `^(?:keep )?(?:the |your )?(?:rest|everything else|(?:all )?(?:other|existing|previous|remaining|original) (?:\\w+ ){0,2}${CODE})(?: (?:is|are|remains?|stays?))? (?:${SAME}|(?:goes |go )?here)\\W*$`,
  `^(?:keep )?(?:your |the )?(?:existing|previous|remaining) (?:code|implementation)\\W*$`,
  `^(?:${CODE} (?:(?:is|are|remains?|stays?) )?)?(?:unchanged|omitted|same as (?:before|previous\\w*))\\W*$`,
  "\\bfor brevity\\b",
  `(?:其余|其他|其它|剩余|剩下|更多|原有|现有|之前|原来).*${DOTS}$`,
  `(?:其余|其他|其它|剩余|剩下|原有|现有|之前|原来|前面|后面|后续|以下|以上)的?(?:.{0,10}${CODE_ZH}.{0,8}|保持|都|均)?${SAME_ZH}`,
  `^(?:其余|其他|其它|剩余|原有|现有)的?代码$`,
  `^(?:(?:此处|这里|中间|以下)?(?:省略(?!号)|略去)|${CODE_ZH}?(?:保持不变|不变|同上|同前|省略|略)$|[与和同](?:之前|原来|上面|前面).{0,6}(?:相同|一样)$|保[持留]原有的?${CODE_ZH})`,
  "[\\w\\s](?:省略|略)$",
];
const ELISION = new RegExp(ELISIONS.join("|"), "i");
/** A quick filter that every `ELISION` match passes. Most comments fail it, which saves the 10 ms of compiling `ELISION`. */
const MAY_ELIDE =
  /\.{3}|。{3}|rest|remain|exist|previous|other|original|everything|unchanged|omitted|same as|brevity|[…略同样]|不变|照旧|代码|原有/i;
const BARE_DOTS = new RegExp(`^${DOTS}[,;]?$|\\{ ?${DOTS} ?\\}`);
/** Indicates that `...` is Python syntax: an empty body, or the REPL's continuation prompt. */
const PYTHON_DOTS = />>> |\bProtocol\b|@(?:\w+\.)?(?:abstractmethod|overload)/;

export function hasElision(code: string, language: string): boolean {
  const dotsAreCode = PYTHON_DOTS.test(code) || (/^ya?ml$/.test(language) && code.startsWith("---"));
  return code.split("\n").some((line) => {
    if (line.length > MAX_COMMENT_LENGTH) return false;
    const stripped = line.replace(STRING, '""').trim();
    if (dotsAreCode && stripped.startsWith("...")) return false;
    const [, comment, placeholder] = COMMENT_OR_PLACEHOLDER.exec(stripped) ?? [];
    const text = comment ?? placeholder;
    if (text === undefined) return BARE_DOTS.test(stripped);
    return MAY_ELIDE.test(text) && ELISION.test(text.replace(/^[\s([（【]+|(?:\*\/\}?|-->|[\s)\]）】。])+$/g, ""));
  });
}
