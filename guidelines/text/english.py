"""What the engine says in English, and the words from which `cues` builds its patterns."""

PHRASES = {
    "fallback": "Sorry, I can't help with that. Could you put it another way?",
    "to_greeting": "Hello! How can I help?",
    "to_thanks": "You're welcome!",
    "to_parting": "I am here if you need anything else.",
    "ask": "Could you tell me {what}?",
    "confirm": "Just to confirm: {what}\n\nShall I go ahead?",
    "true": "yes",
    "false": "no",
    "no_value": "(not available)",
    "declined": "All right, I have changed nothing.",
    "which": "Which of these do you mean?",
    "unsure": "I want to get this right. Do you mean:",
    "none_of_these": "None of these",
    "failed": "Sorry, I couldn't complete that just now.",
    "unknown": "I couldn't confirm whether that went through. A colleague will check it for you.",
    "handoff": "I am passing you to a colleague.",
    "left_to_team": "I can't help with that myself. A colleague will answer it here.",
    "team_away": "Our team is away at the moment. We will answer when we are back, on {when}.",
    "team_busy": (
        "Sorry to keep you waiting. Our team is busy, and you can expect an answer by {when}."
    ),
    "team_unsure": "Our team is away at the moment. We will answer as soon as we can.",
    "moment": "EEEE d MMMM 'at' HH:mm (zzzz)",  # a pattern of Babel's
    "done": "That is done.",
    "left": "All right.",
    "no_evidence": "I found nothing on that. Could you tell me more about what you need?",
    "source": "Source: {what}",
    "and": " and ",
    "yes": "Yes",
    "no": "No",
    "not_allowed": "Sorry, I am not allowed to do that.",
    "asked_staff": "A colleague has to approve this. You will hear back here.",
    "with_staff": "Your request is still with a colleague. You will hear back here.",
    "withdraw": "Withdraw my request",
    "withdrawn": "All right, I have withdrawn your request.",
    "staff_approved": "A colleague has approved your request.",
    "staff_declined": "Sorry, a colleague has declined your request.",
    "already_done": "That has already been approved and done.",
    "done_what": "That is done: {what}",
    "not_all": "I could not finish the rest of my answer. Is there anything else you need?",
    "unfit_choice": "Please choose one of the options.",
    "options": "They are: {what}.",
    "unfit_number": "I need one number, such as 4.",
    "unfit_amount": "I need one amount, such as 250.",
    "unfit_date": "I need one exact date, such as {what}.",
    "unfit_time": "I need one exact time, such as 7:30 pm or 19:30.",
    "unfit_email": "I need a whole e-mail address, such as name@example.com.",
    "unfit_phone": "I need a whole phone number, with its area code.",
    "unfit_code": "I couldn't find that in your message. Please type it exactly as it is written.",
    "unfit_text": "Sorry, I didn't catch that.",
    "too_low": "It has to be at least {what}.",
    "too_high": "It can be at most {what}.",
    "too_early_date": "The earliest date I can take is {what}.",
    "too_late_date": "The latest date I can take is {what}.",
    "too_early_time": "The earliest time I can take is {what}.",
    "too_late_time": "The latest time I can take is {what}.",
    "way_out": "If you would rather not go on, we can stop or start again.",
    "start_again": "Start again",
    "stop": "Stop",
}

YES = (
    "yes+|yeah?|yep|yup|y|aye|ok(?:ay|ey)?|k|sure(?: thing)?|(?:i )?(?:confirm|agree|accept)|"
    "confirmed|agreed|go (?:ahead|for it|on)|(?:let s |lets )?do (?:it|that)|please do|proceed|"
    "absolutely|definitely|certainly|of course|exactly|indeed|by all means|why not|"
    "no (?:problem|worries)|al(?:l )?right|deal|i m sure|i am sure|(?:that )?works(?: for me)?|"
    "(?:(?:that|it|this|everything)(?: s| is)? |thats |all )?(?:(?:sounds|looks) )?"
    "(?:good|great|fine|perfect|right|correct|ok|okay)(?: (?:to|by|with|for) me)?"
)
POLITE = "please|pls|plz|thanks?(?: you)?|thx|cheers|then|oh|ah|well|and|so|actually"
NO = (
    "no+|nope|nah|n|negative|no way|never|wrong|incorrect|(?:absolutely|definitely|certainly) not|"
    "not (?:now|yet|today|really|right|correct|interested|any ?more|this time|at all)|"
    "(?:that s|that is|thats) (?:wrong|not right|not correct)|(?:maybe |some )(?:later|other time)|"
    "(?:i (?:d|would) )?(?:rather|better) not|i (?:don ?t|do not) think so|i (?:ll )?pass|"
    "leave it(?: as it is)?|(?:i )?(?:don ?t|do not)(?: (?:want|need)(?: to| it| that)?)?"
)
# A clause that opens so forbids something.
FORBIDS = "(?:please )?(?:don ?t|do not)(?! (?:worry|forget|know|mind|have|remember))"
STOP = (
    "cancel(?: that)?|stop|quit|exit|abort|never ?mind|nvm|forget (?:about )?(?:it|that)|"
    "(?:i (?:ve |have )?)?changed my mind|i give up"
)
UNSURE = (
    "(?:don ?t|do not|can ?t|cannot) (?:know|remember|find|have|understand|recall)|not sure|"
    "no idea|no clue|dunno|idk|i forgot$|^(?:maybe|perhaps|hm+|um+|huh|wait|hold on|hang on)$|"
    "^(?:one|just a|wait a) (?:moment|sec|second|minute)|let me (?:check|look|see|think|ask)|"
    "^(?:(?:ok|sorry|please|just|wait|hold on|hang on|give me|gimme|for) ){1,4}"
    "(?:wait|hold on|hang on|(?:a|one) (?:moment|sec|second|minute|min|bit))(?: please)?$"
)
RESTART = (
    "(?:start|begin)(?: it| this| all)? (?:again|over|afresh)|^(?:please )?restart$|"
    "from (?:the (?:start|beginning|top)|scratch)"
)
WISH = "let s|lets|(?:can|could|shall) (?:we|i)|i (?:want|need|d like|would like) to|just|start"
RESUME = "continue|resume|carry on|go on|where (?:we|i) left"
CORRECTS = (
    "actually|oops|instead|meant?|wrong|mistake|typo|correction|should be|make (?:it|that)|"
    "change|switch|rather|different|another|incorrect|not (?:right|correct)|miss?spel+(?:ed|t)"
)
# Before a bare value, these correct too: "sorry, 6".
SECOND_THOUGHT = "sorry|wait|my bad|scratch that|(?:what|how) about|what if|in that case|then"
# What stands before the new words in a correction, and words after it that give none.
REPLACES = (
    r"it'?s|it is|should (?:be|say|read)|(?:change|correct|switch|update)(?: \w+){1,3} to|make it"
)
NO_REPLACEMENT = "else|old|missing|incomplete|outdated|mine|a new one"
BUT = "but"
# What may stand before an answer in free words, and before a name in particular.
LEAD_IN = "it'?s|it is|that'?s|that (?:is|would be)|it (?:would|should) be|make it|i meant?"
NAME_LEAD_IN = (
    "(?:(?:my|the) (?:new |full )?)?name(?:'s| is| should be|:)|i'?m|i am|this is|call me|"
    "(?:(?:put|book) it )?under(?: the name(?: of)?)?|change (?:it|(?:my|the) name) to"
)
INTRODUCES = "(?:my|the) name(?:'s| is| should be)|change (?:my|the) name to|^ ?name(?:'s| is|:)"
# What stands before a name among other answers. After the second, only a capital shows one.
LABELS_NAME = "(?:my|the) name(?:'s| is| of)|under (?:the )?name|^ ?name(?:'s| is|:)?"
MAY_LABEL_NAME = "under|i'?m|i am|this is"
# What may be left of a value's own words once it is taken out.
BEFORE_VALUE = "for|at|on|in|the|of|around|we are|we're|there are|just|only"
NAME = "name|surname"
PEOPLE = "guests?|people|persons?|party|pax|ppl|covers|seats|diners|of us"
# In a tool's description, what is meant for the agent. In a parameter's, where its name ends.
INSTRUCTS = (
    "^(?:(?:only|always|never|do not|don't) )?(?:(?:use|call|invoke|run) "
    "(?:it|this|only|when|if|for|after|before|to)|(?:ask|confirm with) (?:the|them|for))|"
    "the (?:agent|assistant|model) (?:must|should|needs)"
)
FORMAT_HINT = r"e\.g|such as|like|for example|formatted|(?:(?:in|as) )?(?:the format|YYYY|ISO|HH)"
ARTICLE = "(?:the|an?)"
NEGATION = "no|nope|nah|not|never|(?:don|can|won) ?t|cannot|do not|wait|hold on"
QUESTION = "what|how|which"
ASKS_FOR_MORE = "any|anything|else"
REQUEST = "please|i (?:want|need|would like)|i.d like|(?:can|could) you"
CONJUNCTION = "and(?: also| then)?|by the way"

BEFORE_FOLLOW_UP = "ok|okay|so|thanks"
FOLLOW_UP_START = r"(?:and|or|also|even|what about|how about|what if|same for)\b"
FOLLOW_UP_END = r"\b(?:too|instead)"
FRAGMENT = r"(?:and|or|what about|how about) (?:for|on|in|at|with|to|from|by|after|before|if)\b"

GREETING = (
    "(?:hi+|hello|hey|hiya|howdy)(?: there)?|greetings|how are you|what s up|"
    "(?:good )?(?:morning|afternoon|evening)|good day"
)
ACKNOWLEDGEMENT = (
    "ok|okay|thanks|thank you|(?:so|very) much|a lot|please|great|fine|yes|yeah|no|sure|"
    "(?:good)?bye|cheers|got it|i see|and|also|then|too|that (?:s|is) (?:all|it)"
)

NAMES_GREETING = "hello|greets?|greeting"
ALWAYS = "always"

ABOUT_ONESELF = (
    "my|our|i am|i'm|i’m|i (?:have|live|prefer|work|use|bought|ordered|can't|cannot|don't)|"
    "call me|allergic"
)
LOOKS_BACK = (
    "last time|the other day|remember|did (?:i|we) (?:ask|say|talk|discuss|mention)|"
    "(?:i|we) (?:asked|discussed|talked|mentioned)"
)
ASKS = r"^(?:what|which|do you)\b"
SECRET = "password|passcode|pin|otp|cvv"
IS = r"is\b"

NUMBER_WORD = (
    r"one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|"
    "forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|dozen|half"
)
SHORT_MULTIPLIER = "k"

SUFFIX = "ing|ed|es|e|(?<!s)s"
STOP_WORDS = (
    "a|about|am|an|and|any|are|as|at|be|been|but|by|can|could|did|do|does|for|from|get|give|had|"
    "has|have|how|i|if|in|is|it|its|know|like|long|many|me|much|my|need|of|on|or|our|please|s|"
    "say|says|should|so|t|tell|than|that|the|their|them|then|there|these|they|this|to|us|want|"
    "was|we|were|what|when|where|which|who|why|will|with|would|you|your"
)

QUESTION_LABEL = "q|question"
HYPHENATED_PREFIX = "non|self"

MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"  # how each begins, in order
