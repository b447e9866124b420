"""What labs call their results, by kind.

These are patterns for a header in small letters, with a space between its words. Accents are
dropped from both before they meet. The first kind that matches is taken.
"""

# A result, even where the header also holds a word of SETTINGS.
TRANSITIONS = (
    r"transition temp|(ü|ue)bergangstemp|température de transition|temperatura de transi"
    r"|\b(dbtt|fatt|ndtt|itt)\b|转变温度|遷移温度|천이 ?온도|хрупкости"
)

WORDS = {
    "other": (
        r"yield (to )?(tensile|ratio|point elong)|\b(ys|yp|re|rp|y) (ts|uts|rm|t) ratio"
        r"|^(ys|yp|re|reh|rp|rp0 2|ts|uts|rm) (ys|yp|re|reh|rp|rp0 2|ts|uts|rm)$|grenzenverh"
        r"|屈强|强屈|降伏比|항복비|grain size|korngr(ö|oe)|taille de grain|tama[nm]h?o de gr"
        r"|晶粒|結晶粒|결정립|зерн[ао]|(ferrite?|pearlite|perlite?|bainite?|martensite?) ?"
        r"(fraction|content|share|percent|pct|anteil|gehalt)|retained austenite|restaustenit"
        r"|decarb\w* (depth|layer)|entkohlungstiefe|脱碳层|jominy|lankford|\b[rn] value|\b[rn] wert"
        r"|^[rn] ?[值値]|young\w* (s )?modulus|elastic modulus|modulus of el|\be modul|弹性模量"
        r"|bend test|hole expansion|erichsen|扩孔率|冷弯|(fatigue|endurance) (limit|life|strength)"
        r"|(rupture|creep|shear|compressive) strength|(rupture|creep) (life|time)|time to rupture"
        r"|dauerfest|疲劳|(break|breaking|fracture|rupture) (load|force|stress)|h(ö|oe)chstkraft"
        r"|bruch(last|kraft)|最大力|^(r|n) ?(bar|0?0|45|90)$|^f ?e[hl]$"
        r"|\bpass ?fail|\bok n ?ok|test (result|verdict)$|pr(ü|ue)f(ergebnis|befund|entscheid)"
        r"|^(verdict|befund|accepted|rejected|годен|合格)$|判定|合否"
    ),
    "toughness": (
        r"charpy|izod|toughness|(impact|absorbed|notch) ?(energy|value|work|strength|test)"
        r"|shear (area|fracture)|lateral exp|kerbschlag|schlagarbeit|z(ä|ae)higkeit|r[ée]silien"
        r"|ténacité|tenacidad|tenacità|energ\w+ (de |di |d )?(impact|absor|rupture|choc)|kerfslag"
        r"|slagseg|iskusitke|udarno|praca łamania|vrubov|nárazová|houževnat|žilavost|ütőmunka"
        r"|darbe|çentik|ударн|冲击|衝[擊撃]|シャルピー|吸[収收]|충격|흡수 ?에너지"
    ),
    "ductility": (
        r"uniform (elong|strain)|ductility|gleichma(ss|ß)dehn|duktilit|均匀(伸长|延伸)|一様伸び"
    ),
    "Z": (
        r"red(uction|n)? (in |of )?area|area red|necking|einschn(ü|ue)r|striction|estricci"
        r"|estricção|strizione|reducción de área|redução de área|insnoering|kontraktion"
        r"|kontrak[cs]|murtokurouma|przewężenie|gâtuire|kesit daralma|сужени|звуженн"
        r"|断面收缩|斷面收縮|面缩|収縮率|絞り|단면 ?(수축|감소)"
    ),
    "A": (
        r"elongation|(fracture|breaking|rupture) strain|strain (at|to) (break|fracture|failure)"
        r"|bruchdehn|allongement|alargamiento|elongaci|alongamento|allungamento|breukrek"
        r"|förlängning|forlengelse|venymä|wydłużenie|tažnost|ťažnosť|raztezek|izduženje|nyúlás"
        r"|alungire|uzama|удлинени|видовженн|подовженн|伸[长長]|延伸率|伸び|연신|giãn dài"
        r"|forlængelse|удължение|επιμήκυνση"
    ),
    "Rp": (
        r"yield ?(str|point|limit|load|force)|(upper|lower|offset) yield|proof ?str"
        r"|streckgr(?!ad)|dehngr|flie(ss|ß)grenze|limit\w* (d |de |di )?[ée]l[aá]sti"
        r"|fluencia|escoamento"
        r"|snervamento|vloeigrens|rekgrens|sträckgräns|flyte?grense|myötö|plastyczności"
        r"|kluzu|klzu|tečenja|razvlačenja|folyáshatár|limit\w* de curgere|\bakma|текучест|плинност"
        r"|屈服|降伏|耐力|항복|giới hạn chảy"
        r"|flydespænding|popuštanja|plastičnosti|провлачване|διαρροής|(kuat|kekuatan) l[eu]l[eu]h"
    ),
    "Rm": (
        r"tensile|ultimate (str|load)|zugf(est|\b)|bruchfest|r[ée][sz]ist\w+ (\w\w?\w?\w? ){0,2}"
        r"(tra[cçz]|ruptur|rupere|m[ée]c|tens)"
        r"|(carga|carico|charge|tensão|tensión) d[ei] r[ou]p?tt?ur"
        r"|limite de resist|treksterkte|brottgräns|draghållf|strekkfast|murtolujuus|wytrzymałoś"
        r"|pevnos[tť]|trdnost|čvrstoć|szakító|çekme (day|muk|ger)|прочност|міцност"
        r"|временно\w+ сопротивл|抗拉|抗[张張]|拉伸强度|引っ?張|인장|độ bền kéo"
        r"|trækstyrke|якост на опън|εφελκυσμ|(kuat|kekuatan) tarik"
    ),
    "HB": r"brinell|бринелл|布氏|ブリネル|브리넬|(hard|h(ä|ae)rte|dur|硬)\w* hb[ws]?\b",
    "hardness": (
        r"hardness|vickers|rockwell|knoop|h(ä|ae)rte(\b|wert|pr|mess|tiefe|\d)|dureté|dureza"
        r"|durezza|duritate|hardheid|hårdhet|kovuus|twardość|tvrdos[tť]|trdota|tvrdoća|keménység"
        r"|sertli[kğ]|тверд[оі]ст|硬度|硬さ|경도|độ cứng"
        r"|hardhet|hårdhed|твърдост|σκληρότητα|kekerasan"
    ),
}

# Words that a process has too: a heat's yield, a leveller's elongation.
DOUBTFUL_WORDS = {
    "Rp": r"yield|\bproof|\byld",
    "Rm": r"strength|festigkeit|\btens str|\bultimate|r[ée]sist[ae]n[cz]|mukavemet|[强強]度|강도",
    "A": r"\belong?\b|\belg\b|dehnung|\brek\b|延伸",
    "toughness": r"\bimpact",
}

# One word of a header. It may end in a number, as in HV10, Rt0.5 and A50mm.
SYMBOLS = {
    "Rp": r"r ?e ?[hl]|r ?p|rt ?0|y ?s|[lu]y[sp]|σ ?(s|y|t|т|0|p)|sigma ?(s|y|t|0)|сигма ?т",
    "Rm": r"r ?m|u ?t ?s|σ ?(b|в|u|m|uts)|sigma ?(b|v|u)|сигма ?в",
    "A": r"a ?(50|80|200|5 65|11 3)|δ ?(4|5|10|50)|tel",
    "ductility": r"ag|a ?gt|uel|ype",
    "Z": r"roa|ψ",
    "HB": r"hb[ws]?|bhn|нв",
    "hardness": r"hv|hr[abcf]|hr(15|30|45)[nt]|vhn|vpn|dph",
    "toughness": r"a?k[vu]|kc[vu]|кс[vu]|cvn|k[i1]c|ctod|dwtt",
}

# Symbols that are also an element, a roughness, a temperature or a mere label.
DOUBTFUL_SYMBOLS = {
    "Rp": r"re|yp|ps|fy|sy|le",
    "Rm": r"t ?s|tens|fu|su|lr",
    "A": r"el|a(4|5|10|25|100)|δ",
    "ductility": r"ue",
    "Z": r"r ?a",
    "hardness": r"hr|hk|hrd|hard",
    "toughness": r"ak|kc|av",
}

# Words beside a symbol that leave its meaning as it is.
ASIDES = (
    r"lab|lims|qc|test(ed)?|mech|result|res|value|val|wert|ist|act(ual)?|meas(ured)?|final|sample"
    r"|avg|ave|average|mean|mittel|mw|min|max|[ltq]|long|trans|quer|head|tail|mid|core|surface|rt"
    r"|mpa|n|mm|ksi|psi|j|pct|percent|in|c|\d+(mm|in|c)?"
)

# How and where a result was measured. What is left of the header says what it is.
CIRCUMSTANCES = (
    r"(?<=. )(at|after|bei|nach|après|después|dopo|при|после) .*|[室常高低]温|(고|상|저)온"
    r"|(room|ambient|high|low|elevated|raum) ?temp\w*|(through|mid|half|quarter) thickness"
    r"|(transverse|longitudinal|rolling) direction"
)

# What a cell says of a test that was passed or failed.
VERDICTS = (
    r"(n|no|not|non|nicht|не)? ?(ok|i ?o|pass(ed)?|accept(ed)?|conforme?|bestanden|годен)"
    r"|fail(ed)?|reject(ed)?|ng|брак|不?合格|불?합격"
)

# What was asked for, and not what came out.
AIMS = (
    r"target|\baim|nominal|required|ordered|specified|set ?point|\bspec\b|\bsoll|soll\b|vorgabe"
    r"|consigne|objetivo|obiettivo|hedef|задан|目[标標]|목표"
)

# What makes a header a setting, an aim or a test's condition, whatever result it also names.
SETTINGS = (
    r"temp\b|temperat|teplot|sıcakl|lämpötila|hőmérs|температур|[温溫]度|온도"
    r"|speed|velocit|veloci?dad|vitesse|geschw|prędkość|скорост|速[度率]|속도|\brate\b"
    r"|\btime\b|duration|zeit\b|dauer\b|время|时间|時間|시간|direction|orientation|richtung|方向"
    r"|thickness|width|diameter|dicke|breite|durchmesser|厚度|宽度|直径|gau?ge length$|标距"
    r"|\bdia\b|(specimen|sample|charpy|\bcvn) size|尺寸|position|location|distance|probenlage"
    r"|(hardness|test) load$|^(charpy|cvn|impact|kv)( test)? t$|^t (charpy|cvn|impact|kv)$"
    r"|method|\bscale\b|\btype\b|machine|tester|operator|\bclass|klasse|\bgrade\b|\b(id|no|nr)$"
    rf"|{AIMS}"
    r"|skin ?pass|\bspm\b|temper (mill|roll|pass|elong)|level+(er|ing)|stretch|\btension (lev|el)"
    r"|dressier|streckricht|平整|光整|拉矫|調質圧延|スキンパス|дрессир|\b(pass|stand) \d|per pass"
    r"|\b(draw|drawing|die|rolling|forging|mill|roll|rolls) (red|area|elong|hard|yield)|walzenh"
    r"|area (in |by )?(rolling|drawing|forging)|total (area )?red|roll neck|轧辊|coiler|back tens"
    r"|elongation (ratio|factor|coef)|coef\w* of elong|延伸系数"
    r"|\b(agua|eau|acqua|[wv]ody|воды)\b|^水|water|wasser|\bfield\b|\bacid|stirr|coolant|voltage|current\b|pressure|\bflow\b|\bgap\b"
    r"|(metal|metallic|alloy|scrap|melt|heat|mass|material|cast|casting|prime) yield|yield loss"
    r"|(cooling|spray|quench) strength|(冷却|供氧|搅拌)强度"
)

# Further words of the process. Beside a result's name they settle nothing, as in "yield force".
PROCESS = (
    r"force|torque|power|tension|reduction|weight|cool|quench|anneal|temper|furnace|oven|soak"
    r"|roll|coil|kraft|ofen|walz|anlass|glüh|kühl|轧|炉|冷却|退火|回火|淬火|压下|张力|圧延|прокат"
)
