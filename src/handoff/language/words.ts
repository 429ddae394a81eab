// English and Chinese word patterns. Other languages get only the structural rules.

export const NEGATION =
  /\b(?:no|not|never|none|nor|neither|nothing|cannot|without|avoid\w*|forbid\w*|reject\w*|dont|cant|wont|wrong|off the table)\b|n['’]t\b|不(?![错同断仅])|不同意|[没勿禁]|无(?!论)|是错|避免|放弃|拒绝|作废|[❌✗⛔]/i;
/** A condition or an exception, whose removal would change a sentence's meaning. */
export const CONDITION = /\b(?:but|unless|except|only|if|until)\b|但|除非|除了|前提|如果|其实|后来/i;
/** The start of a sentence that cannot be understood without the one before it, or that retracts it. */
export const REFERS_BACK =
  /^\W{0,3}(?:(?:that|but|however|actually|instead|otherwise|unless|except|correction|wait|scratch that|never mind|on second)\b|但|不过|可是|然而|否则|其实|更正|算了|等等|不对)/i;
export const PRONOUN = /^(?:This|These|It|They)\b|^[这那该它]/;
/** The end of a line that cannot be the end of a sentence. */
export const OPEN_END = /[，、不别没]$|不[要能用]$|\b(?:not|never|no)$|n't$/;

export const CORRECTION =
  /\b(?:actually|instead|correction|no longer|wrong|mistake|scratch that|changed? (?:my mind|of plan)|won['’]t work|i meant|you forgot|switch to|too \w+)\b|^no\b|不对|不是|错了|改[为成用]|换成|更正|算了|作废|不再|不要了|取消/i;
export const CONSTRAINT =
  /\b(?:must|never|always|cannot|can['’]t|only|at (?:most|least)|require[ds]?|decided|deadline|budget)\b|必须|不能|不要|不得|禁止|只能|务必|最多|至少|预算|决定/i;
/** Words that announce advice or a conclusion. */
export const VERDICT =
  /\b(?:recommend|suggest|conclusion|verdict|bottom line|short (?:answer|version)|in short|tl;dr|takeaway|answer|summary|decision|the (?:cause|fix)|replac|renam)|推荐|建议|结论|综上|总结|一句话|首选|核心|关键|原则|根因|原因|最终|采用|改[为成用]/i;
/** A sentence that tells the reader what to do. */
export const INSTRUCTION =
  /(?:^[-\d. ]{0,4}|[.:] )(?:Use|Set|Add|Put|Keep|Start|Never|Always|Do not|Don['’]t|Avoid|Make|Store|Send|Run|Create|Move|Switch|Pick|Choose|Go with|Delete|Remove|Check|Accept|Turn|Track|Record|Install|Treat|Split|Return|Give|Enable|Disable|Limit|Write|Build|Define) |\b(?:should|must|I(?:['’]d| would)? (?:recommend|suggest))\b|(?:^|[。，：])(?:把|使?用|不要|必须|应[当该]|我?(?:建议|推荐))/;
export const EXAMPLE =
  /\b(?:examples?|imagine|picture|think of|suppose|analogy)\b|例如|比如|示例|实例|假设|举例|例子|想象|类比/i;
/** Praise, apologies and offers of more help. */
export const CHATTER =
  /^(?:great|good|excellent|nice|fair|perfect|that['’]s (?:a|exactly))\b|\b(?:(?:great|good|excellent) (?:question|idea|point|catch|choice)|you(?:['’]re| are| were) (?:\w+ )?(?:right|correct)|apolog|sorry|glad|thank|let me|if you(?:['’]d)? (?:want|like|tell|paste)|(?:would|do) you (?:like|want)|feel free)|太棒|很棒|很好|好问题|说得对|非常(?:好|棒|精准|清晰|关键|敏锐)|抱歉|感谢|让我|我来|如果[你您](?:还有|愿意|需要|想)|需要我|要不要/i;

/** A reply that only agrees or declines, and an offer that it may answer. */
export const ASSENT =
  /^(?:(?:yes|yeah|yep|sure|okay|ok|please|do|it|that|go|ahead|for|sounds|good|agreed?|let'?s|nope|no|thanks|both|all|of|these|them|可以|需要|同意|没问题|就这样|就这么办|按你说的|不用|[好行是对嗯要不都的吧啊了来做])[\s,.!，。！]*)+$/i;
export const OFFER = /[?？]|\b(?:if you(?:['’]d)? (?:want|like)|want me to|I can|shall I)\b|要不要|需要我|我可以/i;
/** A reply that picks an option, and the label of an option. The last group that matches names it. */
export const CHOICE =
  /(?:option|approach|plan|方案|选项|方法|选|用|go with|^#?)\s?([1-6一二三四五a-e])(?=\s*(?:$|[,，。!！吧]|\.$|please|it is|sounds))|第([1-6一二三四五])[个种条项套]|\b(first|second|third|fourth|fifth) (?:one|option|approach|way)|(?:option|方案|选项)\s?([1-6一二三四五a-e])(?!\w)/i;
export const OPTION_LABEL =
  /^[^a-z\u4e00-\u9fff]{0,9}(?:option|approach|plan|方案|选项|方法|第)\s?([1-6一二三四五a-e])(?!\w)|^\W{0,4}([a-e])[.:：、)]/i;
export const ORDINALS = ["1 一 a first", "2 二 b second", "3 三 c third", "4 四 d fourth", "5 五 e fifth", "6"];

/** How a prompt template begins or is introduced, and the headings under which the user fills in their requirements. */
export const ROLE =
  /^(?:you are|you['’]re|act as) (?:an?|the|my) [^.]{0,60}\b(?:assistant|expert|specialist|AI|agent|analyst|architect|consultant|coach|designer|developer|editor|engineer|manager|PM|reviewer|tutor|writer)\b|^(?:你是|你将作为|(?:请你?)?扮演)[^。]{0,30}(?:助手|助理|专家|经理|[程析构计]师|顾问|教练|编辑)/i;
export const TEMPLATE_LEAD_IN =
  /(?:(?:template|prompt)[^.]{0,30}|(?:模板|提示词).{0,8})[:：]$|--- [\w ]{0,20}command\b.{0,40} ---$/i;
export const TEMPLATE_END = /--- end\b.{0,30}---$/i;
export const SPECIFICATION = /\bspec|requirement|需求|规格|规范/i;
export const REQUIREMENTS_HEADING = /requirement|background|my \w|需求|背景|我的/i;
export const FIRST_PERSON = /^[^"“]*(?:\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Nn]ow)\b|我|现在)/;

/** Title words that distinguish versions of one table. They are ignored when titles are compared. */
export const REVISION_WORDS =
  /\b(?:updated?|revised|final|new|corrected|complete|full|version|v?\d+|the|this|a|whole|following|your|table)\b|更新|修[订改正]|最终|最新|完整|如下|[的版后表]/g;
/** Captures a table's name from its lead-in. */
export const TABLE_NAME = /(\w+)`? (?:table|表)|([\u4e00-\u9fff]{2})表[^，。]{0,4}$/;

export const STOP_WORDS =
  "the and but then than that this these those there here its are was were been being does did have has had our you " +
  "your they them their for from with into about over out can could would will may might should what which who how " +
  "why when where while also just very really more most some any each other such now well too still even like get " +
  "make let one way thing things something please think however yes good right see know going able provide following " +
  "given based both same own use using used not all need want only because";
/** Chinese function characters. A pair that contains one is a stop term. */
export const PARTICLES = "的了是我你您他她它们这那吗呢吧啊呀和与或在就都也很把被个着一不有会可以";

/** Returns a predicate that is true if a text has only the space-separated words of `english` and matches of `chinese`. */
function createVocabularyTest(english: string, chinese: RegExp): (text: string) => boolean {
  const allowedWords = new Set(english.split(" "));
  return (text) => {
    const rest = text.replace(chinese, " ").toLowerCase().replaceAll("’", "'");
    return (rest.match(/[a-z\d'\u00c0-\u1fff]+|[\u3040-\ud7af]/g) ?? []).every((word) => allowedWords.has(word));
  };
}

export const isCourtesy = createVocabularyTest(
  "thanks thank thx ty tysm cheers ok okay k kk alright right great good nice cool perfect awesome excellent " +
    "amazing brilliant wonderful got understood noted sounds looks lgtm makes sense bye goodbye night see later yes " +
    "yep yeah sure you u it that this that's thats it's is was so very much a lot many really super helpful helps " +
    "helped help for the your all again and now i i'll will do try appreciate appreciated works worked clear " +
    "exactly what needed everything today done fine",
  /[谢謝]|感[谢謝]|多谢|辛苦|麻烦|明白|知道|了解|清楚|收到|懂|没有?问题|可以|不错|完美|厉害|再见|拜拜|晚安|非常|十分|帮助|帮大忙|有用|解答|就?先?这样|去?试试|试一下|搞定|今天|[好的嗯哦噢行对是了啦啊呀哈吧呢你您我太很真棒赞有]/g,
);
export const FAREWELL =
  /welcome|pleasure|glad|good luck|happy (?:to|cod|build|ship)|any ?time|不客气|不用[谢客]|别客气|很高兴|祝/i;
export const PLEASANTRY =
  /\b(?:no (?:problem|worries)|(?:any|more|other|further) (?:\w+ )?questions|let me know|feel free|anything else|here (?:if|when|to help)|need (?:any|more|further)|have a (?:great|good|nice)|reach out|just ask)|随时|(?:其他|别的|任何|有)[^，。]{0,3}(?:问题|需要|疑问)|帮[到上助]|加油|顺利|欢迎/i;

export const RESUME =
  /\b(?:continue|go on|keep going|carry on|proceed|resume|finish|more|next|rest)\b|继续|繼續|接[着著]|然后呢|往下/i;
/** The user thinks that the assistant has stalled. */
export const STALL_COMPLAINT =
  /^[?？\s]+$|\b(?:stuck|frozen?|freeze|stop(?:ped)?|hello|there|cut off)\b|卡[住了]|在吗|还在|没反应|[断停]了|人呢|不(?:动|回答?|说话)了|没.{1,2}完/i;
/** True if a message that matches `RESUME` or `STALL_COMPLAINT` asks for nothing else. */
export const isOnlyResumeWords = createVocabularyTest(
  "continue go on keep going carry proceed resume finish more next rest please pls ok okay can could you from where " +
    "left off stopped were was got cut it the your answer response code writing generating there with and are " +
    "stuck frozen froze freeze stop why hello still seem seems to be have looks like i think did get you're",
  /继续|繼續|接[着著]|然后呢|往下|刚才|上面|上文|输出|生成|回答|下去|内容|好像|似乎|怎么|为什么|说话|反应|[请請你从好的写说讲完吧啊呀没断了卡住在吗还人呢又是不动停回]/g,
);
