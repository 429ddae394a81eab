import type { dsh as english } from "../en/dsh.ts";
import { formatNameList } from "./common.ts";

export const dsh: typeof english = {
  "dsh.badSettings": (names) =>
    `cordis.patch.yml 中 dsweb 的配置有误：${formatNameList(names)}。可用的配置项有 from、attach、profile、site（文本）和 demo（true 或 false）。`,
  "dsh.noOwnLogin": "当前的对话来源不使用 dsweb 自己的登录。",
};
