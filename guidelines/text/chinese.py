"""What the engine says in Chinese, and the words from which `cues` builds its patterns."""

PHRASES = {
    "fallback": "抱歉，这个问题我暂时无法回答。您可以换个说法吗？",
    "to_greeting": "您好！请问有什么可以帮您？",
    "to_thanks": "不客气！",
    "to_parting": "如有其他需要，请随时告诉我。",
    "ask": "请告诉我{what}。",
    "confirm": "跟您确认一下：{what}\n\n现在为您办理吗？",
    "true": "是",
    "false": "否",
    "no_value": "（暂无）",
    "declined": "好的，没有做任何更改。",
    "which": "请问您指的是哪一项？",
    "unsure": "为了准确帮到您，请问您是想问：",
    "none_of_these": "都不是",
    "failed": "抱歉，暂时未能为您办理。",
    "unknown": "暂时无法确认是否办理成功，我们的同事会为您核实。",
    "handoff": "正在为您转接人工客服。",
    "left_to_team": "这个问题我无法处理，同事会在这里回复您。",
    "team_away": "人工客服现在不在线，我们将于{when}上班后回复您。",
    "team_busy": "抱歉让您久等了。人工客服正忙，预计在{when}前回复您。",
    "team_unsure": "人工客服现在不在线，我们会尽快回复您。",
    "moment": "M月d日EEEE HH:mm（zzzz）",  # a pattern of Babel's
    "done": "已为您办理完成。",
    "left": "好的。",
    "no_evidence": "我没有找到相关资料。可以再具体说说您的问题吗？",
    "source": "来源：{what}",
    "and": "和",
    "yes": "确认",
    "no": "取消",
    "not_allowed": "抱歉，这项操作我无权办理。",
    "asked_staff": "此事需要同事审批，结果会在这里通知您。",
    "with_staff": "您的申请仍在由同事处理，结果会在这里通知您。",
    "withdraw": "撤回申请",
    "withdrawn": "好的，已为您撤回申请。",
    "staff_approved": "同事已批准您的申请。",
    "staff_declined": "抱歉，您的申请未获批准。",
    "already_done": "这项申请已经批准并办理完成。",
    "done_what": "已为您办理完成：{what}",
    "not_all": "抱歉，其余部分我未能答完。请问还有其他需要吗？",
    "unfit_choice": "请从选项中选择一个。",
    "options": "可选：{what}。",
    "unfit_number": "请告诉我一个确切的数字，例如 4。",
    "unfit_amount": "请告诉我一个确切的金额，例如 250。",
    "unfit_date": "请告诉我一个确切的日期，例如 {what}。",
    "unfit_time": "请告诉我一个确切的时间，例如晚上7点半或 19:30。",
    "unfit_email": "请提供完整的电子邮箱，例如 name@example.com。",
    "unfit_phone": "请提供完整的电话号码。",
    "unfit_code": "我没有在您的消息里找到它，请按原样完整输入。",
    "unfit_text": "抱歉，我没有听明白。",
    "too_low": "不能少于 {what}。",
    "too_high": "不能超过 {what}。",
    "too_early_date": "日期不能早于 {what}。",
    "too_late_date": "日期不能晚于 {what}。",
    "too_early_time": "时间不能早于 {what}。",
    "too_late_time": "时间不能晚于 {what}。",
    "way_out": "如果不想继续，可以退出或重新开始。",
    "start_again": "重新开始",
    "stop": "退出",
}

MARKER = r"[\u4e00-\u9fff]"

YES = (
    "[是好对行]的?|嗯|可以的?|确认(?:办理|更换|变更|无误)?|确定|同意|没问题|没错|办理?吧|当然|要的|"
    "就这样|就这么[办定]|正确|成交"
)
POLITE = "我|那就|那|谢谢|多谢|麻烦[你您]?|请|[吧啊呀啦嘞哒滴哦噢了]"
NO = "不[是对行好要用]?|不(?:可以|需要|确认|同意|正确)|否|没有|还没|错了|先不|暂时不|下次|以后再说"
FORBIDS = "(?:但是?|那|还是|我|请|先|暂时)*(?:别(?![的人])|不要|不用|不想|不(?![过错]).{1,3}了$)"
STOP = "(?:还是|先)?(?:取消|退出|算了|不办了)|改变?主意了"
UNSURE = (
    "不(?:知道|确定|清楚|记得|明白)|忘[了记]|找不到|稍等|等一下|我[看找查]{2}|^(?:也许|可能)吧?$"
)
RESTART = "重新(?:开始|来|填)|从头|重来"
WISH = "[想要再能们]|可以|吗|开始|一[次遍下]|来"
RESUME = "继续|接着"
CORRECTS = "改[成为到一]|换[成为到]|[错改]了|不对|应该是|其实|还是|另一|别的|修改|有误"
SECOND_THOUGHT = "抱歉|不好意思|对不起|等等|那就?"
REPLACES = "应该[是叫]|[改换][成为到]|(?<![不还但])是|叫"
NO_REPLACEMENT = "错的|旧的|以前的|新的$"
BUT = "而是"
LEAD_IN = "就是|应该是|改[成为]|是"
NAME_LEAD_IN = "我?的?(?:名字|姓名)(?:是|叫|改[成为]|[:：])|我叫|我是|叫我"
INTRODUCES = "我叫|我?的?(?:名字|姓名)(?:是|叫|改[成为])"
LABELS_NAME = "我叫|(?:名字|姓名|联系人)(?:是|叫|写|[:：])?|(?:^ ?|我|免贵)姓"
MAY_LABEL_NAME = "我是"
BEFORE_VALUE = "一共|总共|我们|[是有在的]"
NAME = "姓名|名字"
PEOPLE = "人数|个?人|位"
INSTRUCTS = "调用|使用[此本该]工具|时使用|^返回"
FORMAT_HINT = "例如|比如|格式"
NEGATION = "(?<![要是行可能对好])不(?![错客])|(?<![特分级区个类识])别|先等|等等|再想|考虑"
QUESTION = "吗|什么|多少|怎么|怎样|哪"
ASKS_FOR_MORE = "还[有需要]|别的|其[他它]|有没有|有问题"
REQUEST = "[请吗]|我[想要]|帮我|怎么"
CONJUNCTION = "还有|另外|而且|并且|顺便|以及|同时|然后"

BEFORE_FOLLOW_UP = "好的|好"
FOLLOW_UP_START = "那|如果|要是"
FOLLOW_UP_END = "呢"
FRAGMENT = "那.{1,3}呢"

# These two read characters with a space between them.
GREETING = "[你您] (?:们 )?好|(?:早 上|[上中下] 午|晚 上) 好|早 安|在 吗|哈 喽|嗨"
ACKNOWLEDGEMENT = "(?:多 )?谢(?: [你您])?|[好的吧那就了行是嗯哦呀啊]|这 样|再 见|请 问|知 道"

NAMES_GREETING = "打招呼|问候|问好"
ALWAYS = "总是|始终|任何时候"

ABOUT_ONESELF = "我(?:的|叫|是|住|家|对|有|喜欢|不|买|在)"
LOOKS_BACK = "上次|上回|之前(?:问|说|聊)|记得"
ASKS = r"吗\s*$|什么|哪"
SECRET = "密码|验证码"
IS = "是"

NUMBER_WORD = "[一二两三四五六七八九十百千万半]"

STOP_WORDS = (
    "请问|什么|怎么样|怎么|怎样|如何|多少|多久|可以|是否|你们|我们|一下|"
    "[的了吗呢吧啊是我你有在和几]"
)

QUESTION_LABEL = "问|問|问题|問題"
