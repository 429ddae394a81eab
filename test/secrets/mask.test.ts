import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { maskSecrets } from "../../src/secrets/mask.ts";
import { isLeaked, readCredentialSamples, readHarmlessSamples } from "./forms.ts";

// Invented values, put together here so that no scanner takes this file for a leak.
const HEX = "9f3b7c1e5a2d48f6b0c4e8a1d7f25b63";
const MIXED = "Zq8Lm2Xv7Rt4Kp9Wn3Bc6Yh1Jd5Fg0SaUe8T";
const KEY = `sk-${HEX}`;
const JWT = `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.${MIXED}`;
const BODY = `${MIXED}+/${MIXED}`.slice(0, 64);
const formatPem = (kind, body) => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----`;

describe("a secret is masked, and the text around it stays", () => {
  it.each([
    ["我的密钥是§，请保密", KEY],
    ["key§", `sk-ant-api03-${MIXED}_x-${HEX}`, " "],
    ['{"log":"first\\n§"}', KEY],
    ["export OPENAI_API_KEY=§", `sk-proj-${MIXED}`],
    ["use § here", "sk-abcdefghijklmnopqrstuvwxyzabcdef"],
    ["use § here", `sk_live_${MIXED}`],
    ["(§)", `ghp_${MIXED}`],
    ["`§`", `github_pat_11${MIXED}_${MIXED}`],
    ["id §.", "AKIAQ7W3E5R2T6Y4U8ZX"],
    ["?key=§&v=3", `AIza${MIXED.slice(1)}`],
    ["slack § ok", `xoxb-1234567890-${MIXED}`],
    ["阿里云§", "LTAI5tQ8mZx2Kp7Wn3Bc6Yh1"],
    ["cookie: §; path=/", JWT],
    ["Authorization: Bearer §", `${MIXED}+/x==`],
    ["Authorization: Basic §", "YWRtaW46aHVudGVyMjIy"],
    ["postgres://app:§@db.example.com:5432/app", "hunter2"],
    ["redis://:§@10.0.0.5:6379", "p@ss#w0rd!"],
    ["mongodb+srv://app:§@cluster.example.com/x", "Ab/cd+12"],
    ["mysql://root:§@localhost/db，然后", "密码123"],
    ["mysql://root:§@localhost/db", "123456"],
    ["root:§@tcp(127.0.0.1:3306)/shop", "Xk29abQ"],
    ["curl -u admin:§ https://example.com", "Tr0ub4dor"],
    ["mysql -u root -p§ shop", "Tr0ub4dor"],
    ["jdbc:mysql://h/db?user=a&password=§&ssl=1", "s3cr3tpw"],
    ["Server=h;User Id=sa;Password=§;", "Str0ng!Pass"],
    ["DB_PASSWORD=§\nDB_PORT=5432", "correcthorse"],
    ['{"password": "§"}', "correcthorse"],
    ["  password: §\n  port: 1", "Adm1n@2026"],
    ["数据库密码：§，端口 3306", "Abc@123456"],
    ["my password is §.", "hunter22"],
    ["--password § --port 1", "hunter22"],
    ["CREATE USER a IDENTIFIED BY '§';", "opensesame"],
    ["aws_secret_access_key = §", `${MIXED}/K7+`],
    ["api_key: §", `${HEX}.Zq8Lm2Xv7Rt4Kp9W`],
    ["client_secret='§'", HEX],
    ["X-Api-Key: §", "7d1c0a52-3b9e-4f68-a1d4-6c2e8b5f9037"],
    ["https://hooks.slack.com/services/§", `T01AB/B02CD/${MIXED}`],
    ["Cookie: JSESSIONID=§; a=1", HEX],
    ["POSTGRES_PASSWORD: §", "supersecretpw"],
    ["DB_PASSWORD=§", "Admin(2024)"],
    ['- name: DB_PASSWORD\n  value: "§"', "Hj4nW8bKt3"],
    ["<password>§</password>", "Hj4nW8bKt3"],
    ["sshpass -p '§' ssh root@h", "Hj4nW8bKt3"],
    ["redis-server --requirepass §", "Hj4nW8bKt3"],
    ["服务器 203.0.113.7 账号 root 密码 §", "Hj4nW8bKt3"],
    ["SMTP 授权码：§", "abcdwxyzefghijkl"],
    ["SK: §", MIXED],
    ["§\n", "Hj4#nW8bKt"],
    ["DB\\_PASSWORD=§ \\* a\\_b", "Hj4n\\_W8bKt3"],
    ["a\\_b § c\\_d", `ghp\\_${MIXED}`],
    ["password\u200b: §", "Hj4nW8bKt3"],
    ["apiV3Key: §", HEX],
    ["client-key-data: §", btoa(formatPem("RSA PRIVATE KEY", BODY))],
    ["oss2.Auth(key_id, '§')", MIXED],
    ["token=§ and more", MIXED.repeat(20)],
    [formatPem("RSA PRIVATE KEY", "§"), `${BODY}\n${BODY}\nAb3==`],
    [formatPem("OPENSSH PRIVATE KEY", "§").replaceAll("\n", "\\n"), `${BODY}\\n${BODY}`],
    ["-----BEGIN PRIVATE KEY-----\n§\n\nIt was cut off.", `${BODY}\n${BODY}`],
  ])("%j", (template, secret, before = "") => {
    const fillTemplate = (value) => template.replace("§", () => before + value);
    expect(maskSecrets(fillTemplate(secret))).toEqual({ text: fillTemplate("[REDACTED]"), count: 1 });
  });
});

describe("what only resembles a secret stays", () => {
  it.each([
    "7d1c0a52-3b9e-4f68-a1d4-6c2e8b5f9037",
    `commit ${HEX}a1b2c3d4, sha256:${HEX}${HEX}`,
    `session_id=${HEX}`,
    "sk-xxxxxxxxxxxxxxxxxxxxxxxx and sk-your-api-key-goes-here",
    "the task-scheduler-configuration-v2 and sk-learn-compatible-estimators",
    "npm_config_registry_fetch_retries and hf_hub_download_timeout_seconds",
    "postgres://user:password@localhost/db",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a placeholder, as a user would paste it
    "postgres://app:${DB_PASSWORD}@db/app and amqp://guest:<password>@mq",
    "http://localhost:3000/@alice and https://example.com:8443/a?to=bob@example.com",
    'api_key = os.environ["API_KEY"]',
    "const token = await getAccessToken(user1);",
    "password: string; token: Optional[str] = None",
    "password = request.form.password",
    "password = bcrypt.hash(raw, 12)",
    'API_KEY="YOUR_API_KEY" password: "********"',
    "max_token: 4096, token_count=123456789012",
    "Authorization: Bearer <token>, or Bearer authentication/authorization",
    "the password is required, and the token is short-lived",
    "密码是否正确，密码：至少8位",
    "password: 8-20 characters",
    "POSTGRES_PASSWORD_FILE=/run/secrets/db and PWD=/home/me/app2",
    "secretName: tls-cert-2026, secret: my-app-secret-v2",
    "signature: Uint8Array<ArrayBuffer>",
    "docker run -u 1000:1000 -p8080:80 app",
    "密码是 SHA256 加盐后存的",
    "password: argon2id",
    "RESET_PASSWORD = 'auth/resetPassword'",
    `certificate-authority-data: ${btoa(formatPem("CERTIFICATE", BODY))}`,
    formatPem("CERTIFICATE", BODY),
    "A file that starts with -----BEGIN PRIVATE KEY----- is a private key.",
  ])("%j", (text) => {
    expect(maskSecrets(text)).toEqual({ text, count: 0 });
  });
});

describe("in the sample lists", () => {
  it("every credential is masked, with either line end", () => {
    const leaked = readCredentialSamples("credentials.txt").flatMap(({ text, secrets }) =>
      [text, text.replaceAll("\n", "\r\n")].filter((form) =>
        secrets.some((secret) => isLeaked(form, maskSecrets(form).text, secret)),
      ),
    );
    expect(leaked).toEqual([]);
  });

  it("a masked sample has nothing more to mask", () => {
    const masked = readCredentialSamples("credentials.txt").map(({ text }) => maskSecrets(text).text);
    expect(masked.filter((text) => maskSecrets(text).count > 0)).toEqual([]);
  });

  it("no harmless line changes", () => {
    expect(readHarmlessSamples("harmless.txt").filter((text) => maskSecrets(text).text !== text)).toEqual([]);
  });
});

// Time that grew with the square of the length would run far past the test's limit.
it.each(["password=", "sk-a.", "://a:", "Cookie: a=b; ", "auth('a',", "| key | a |\n", "mysql ", "密码", "a1"])(
  "gets through 200,000 characters of %j and still finds the key after them",
  (unit) => {
    expect(maskSecrets(`${unit.repeat(200_000 / unit.length)}\n${KEY}`).text).not.toContain(HEX);
  },
);

it.each(["data:image/png;base64,", "Bearer ", "Cookie: a=", "sk-", "eyJ", "-----BEGIN PRIVATE KEY-----\n"])(
  "scans an 8 MB word after %j without a stack overflow",
  (prefix) => {
    const { text } = maskSecrets(`${prefix}${MIXED.repeat(230_000)}\n\nuse ${KEY}`);
    expect(text.slice(-14)).toBe("use [REDACTED]");
  },
);

it("finds a key that has a terminal control in its middle", () => {
  expect(maskSecrets(`sk-${HEX.slice(0, 9)}\x1b[0m${HEX.slice(9)}`)).toEqual({ text: "[REDACTED]", count: 1 });
});

it("masks a key between any two texts", () => {
  const filler = fc.string({ unit: fc.constantFrom(..."ab1 =:\"'/@密\n", "token", "password", "://", "Bearer ") });
  fc.assert(
    fc.property(filler, filler, (before, after) => {
      const { text } = maskSecrets(`${before} ${KEY} ${after}`);
      expect(text).not.toContain(HEX.slice(0, 12));
    }),
    { seed: 1, numRuns: 500 },
  );
});
