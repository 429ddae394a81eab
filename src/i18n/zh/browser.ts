import type { browser as english } from "../en/browser.ts";

/** Translations of each rule's `forbids`, by rule id. A rule that is not listed keeps its English text. */
const FORBIDDEN = new Map([
  ["write-endpoint", "调用网站上会生成或修改内容的接口"],
  ["write-method", "使用 GET 以外的 HTTP 方法"],
  ["other-sender", "用表单、长连接等其他方式发送数据"],
  ["node-client", "使用 Node 自带的网络客户端，或 curl 之类的程序"],
  ["page-input", "在页面中点击或输入"],
  ["page-script", "重新加载页面、向页面注入内容或脚本，或解除页面的限制"],
  ["navigation", "打开空白页和登录窗口以外的页面"],
  ["new-tab", "打开 dsweb 自己的标签页以外的标签页"],
  ["sign-in-navigation", "在登录窗口以外加载网站自己的应用"],
  ["login-change", "修改保存登录状态的 Cookie 或本地存储"],
  ["request-outside-gate", "绕过唯一的请求入口发出请求"],
  ["plugin-foreign-request", "从插件页面请求 dsweb 自身接口以外的地址"],
]);

export const browser: typeof english = {
  "browser.notFound": "没有找到浏览器。",
  "browser.chosenNotFound": (path) => `DSWEB_BROWSER 指定的位置 ${path} 没有浏览器。`,
  "browser.notFoundFix": "请安装 Chrome、Edge 或 Chromium，或把 DSWEB_BROWSER 设为浏览器可执行文件的路径。",
  "browser.noDisplay": (siteNeedsWindow) =>
    siteNeedsWindow
      ? "这个网站不接受无界面的浏览器，只能在窗口中读取，但当前没有图形界面。"
      : "当前没有图形界面，无法打开浏览器窗口。",
  "browser.noDisplayFix":
    "请在桌面环境中运行，并带上桌面的 DISPLAY 和 XAUTHORITY 环境变量。也可以用 --from 读取官方导出的文件。",
  "browser.needsDisplayFix":
    "请在桌面环境中运行；定时任务或智能体需要桌面的 DISPLAY 和 XAUTHORITY 环境变量，`dsweb login` 会保存它们。也可以用 --from 读取官方导出的文件。",
  "browser.didNotStart": (path) => `浏览器 ${path} 未能启动。`,
  "browser.didNotStartFix": "请确认它能单独启动，或用 DSWEB_BROWSER 指定其他浏览器。加上 --verbose 可查看它的日志。",
  "browser.inUse": (path) => `浏览器 ${path} 未能启动：dsweb 的浏览器配置正被另一个浏览器占用。`,
  "browser.inUseFix": "请关闭那个浏览器后重试。它可能是之前没有关掉的登录窗口。",
  "browser.profileUnwritable": (path) => `浏览器 ${path} 未能启动：它没有权限写入 dsweb 的浏览器配置。`,
  "browser.profileUnwritableFix":
    "Snap 版 Chromium 不能写入 ~/.local 等隐藏目录。请把 DSWEB_HOME 设为 ~/dsweb-data 这样的可写目录，或安装 Chrome 或 Edge。",
  "browser.noSandbox": (path) => `浏览器 ${path} 未能启动：系统不允许它使用沙箱。`,
  "browser.noSandboxFix": "请用官方安装包安装 Chrome 或 Edge，或改用 --attach。",
  "browser.policy": (path) => `dsweb 无法使用浏览器 ${path}：这台电脑的 RemoteDebuggingAllowed 策略禁止了远程调试。`,
  "browser.policyFix": "请联系管理员，或用 --from 读取官方导出的文件。",
  "browser.silent": (path) => `浏览器 ${path} 已启动，但没有响应。`,
  "browser.silentFix":
    "如果电脑由单位管理，请在 chrome://policy 中查看 RemoteDebuggingAllowed 是否被关闭。否则请重试，或用 DSWEB_BROWSER 指定其他浏览器。",
  "browser.lost": "浏览器在 dsweb 使用期间关闭或崩溃了。",
  "browser.tryAgain": "请重试。",
  "browser.profile": "浏览器配置",
  "browser.offline": (host, reason) => `无法连接 ${host}，网络可能已断开${reason ? `（${reason}）` : ""}。`,
  "browser.offlineFix": "请检查网络和代理后重试。",

  "browser.badProxy": "DSWEB_PROXY 的值不是代理地址、direct 或 system。",
  "browser.badProxyFix": "请填写 http://127.0.0.1:7890 这样的地址：协议为 http、https、socks4 或 socks5，不带路径。",
  "browser.proxyCredentials": "DSWEB_PROXY 含有用户名或密码，而浏览器不接受代理地址中的这些内容。",
  "browser.proxyCredentialsFix": "请填写保存了这些凭据的本地代理客户端的地址，或用 --attach 通过你自己的浏览器读取。",
  "browser.proxy": (proxy, isSaved) => `代理：${proxy}${isSaved ? "（登录时保存）" : ""}`,
  "browser.systemProxy": "代理：系统设置",
  "browser.proxyFix": (proxy) =>
    `请检查网络和代理后重试。\n${proxy}。如需更改，请把 DSWEB_PROXY 设为代理地址或 direct。`,
  "browser.changeProxyExit":
    "代理或 VPN 的出口地址经常被拦截：请换一个节点。DSWEB_PROXY 可指定 dsweb 的浏览器使用的代理。",

  "browser.badAttach": (target) => `dsweb 无法连接到“${target}”。`,
  "browser.badAttachFix": "请填写 chrome、edge、tabbit，或 http://127.0.0.1:9222 这样的调试地址。",
  "browser.cannotAttach": (target) => `未能连接到 ${target}：浏览器没有运行、没有开启远程调试，或连接被拒绝。`,
  "browser.cannotAttachFix": (settings, isHttpEndpoint) =>
    `请在该浏览器中打开 ${settings}，开启“允许远程调试”（Allow remote debugging），然后${isHttpEndpoint ? "改用 --attach chrome（或 edge）" : ""}重新运行，并选择“允许”。`,
  "browser.noEndpoint": (target) => `未能连接到 ${target}：它有响应，但没有提供调试地址。`,
  "browser.noEndpointFix":
    "在浏览器设置中开启远程调试时就会这样。请改用浏览器的名字：--attach chrome 或 --attach edge。",
  "browser.noConsent": (target, seconds) => `未能连接到 ${target}：${seconds} 秒内没有得到允许。`,
  "browser.noConsentFix": "请重新运行，并在浏览器询问时选择“允许”。",

  "guard.failed": (problem) => `只读自检未通过，dsweb 不会运行：${problem}`,
  "guard.reinstall": "请重新安装 dsweb，或撤销改动后重新构建。",
  "guard.invalidFile": (file, reason) => `${file} 缺失或无效（${reason}）。`,
  "guard.invalidField": (field) => `“${field}”缺失，或取值不被允许`,
  "guard.programUnscanned": (file) => `${file} 的扫描范围没有包含 dist/cli.js，请检查 scan 和 thirdParty。`,
  "guard.violation": (file, line, rule, forbids) => `\n  ${file}:${line}  ${rule}：${FORBIDDEN.get(rule) ?? forbids}`,
  "guard.forbids": (rule, forbids) => FORBIDDEN.get(rule) ?? forbids,
  "guard.passed": "自检通过。就规则所能检查的范围而言，dsweb 是只读的。",
  "guard.scanned": (built, sources) =>
    `已扫描 ${built} 个构建文件${sources > 0 ? `和 ${sources} 个源文件` : ""}，没有发现以下任何一项：`,
  "guard.onlyRequests": "dsweb 只能发出以下请求：",
  "guard.limits": "第三方库不在扫描范围内。自检用于发现失误，防不住能同时修改 readonly.guard.json 的人。",
};
