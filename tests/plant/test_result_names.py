import tomllib
from pathlib import Path

import pytest

from platctl.plant.catalogue import PARAMETERS
from platctl.plant.results import result_name

RESULTS = {
    "Rp": "ReH; R_eL; Rp0,2; Rp 0.2 (MPa); Rt0.5; YS; lab_YS_avg; σs; σ0.2; σт; YieldStrength;"
    " 0.2% Proof Stress; Streckgrenze; Limite d'élasticité; Límite elástico; Snervamento;"
    " Limite de escoamento; Sträckgräns; Granica plastyczności; Mez kluzu; Akma dayanımı;"
    " Предел текучести; 屈服强度; 降伏点; 항복강도; Yield stress at room temperature",
    "Rm": "UTS; Rm_2; σb; σв; Zugfestigkeit; Résistance à la traction; Resistencia a la tracción;"
    " Carico di rottura; Treksterkte; Murtolujuus; Wytrzymałość na rozciąganie; Natezna trdnost;"
    " ÇEKME DAYANIMI; Временное сопротивление; 抗拉强度; 引張強さ; 인장강도; ＵＴＳ;"
    " high temp tensile strength; U.T.S.; R_m; Zugf.; Rezistență la tracțiune; Kuat tarik",
    "A": "A50mm; A80; A 5.65; A (%); δ5; δ₁₀; Bruchdehnung; Allongement; Alargamiento;"
    " Wydłużenie; Относительное удлинение; 断后伸长率; 伸び; 연신율; Elongation at break",
    "Z": "RoA; ψ; Z_avg; Reduction of area; Brucheinschnuerung; Striction; Przewężenie; 絞り",
    "HB": "BHN; HBW 10/3000; Brinell; Hardness HB; 布氏硬度; core (HB)",
    "hardness": "HV10; HRC; HR30T; Härte; Kernhaerte; Dureté; Твёрдость; 경도; tempered hardness;"
    " Hardness after tempering; hardness mid-thickness",
    "toughness": "AKV; KV2; KCU; KV -20°C; CVN_avg; Kerbschlagarbeit; Résilience; 冲击功",
    "ductility": "Agt; Uniform elongation",
    "other": "Yield ratio; YS/TS; 屈强比; Grain size; r-value; DBTT (°C); Time to rupture (h);"
    " Bruchlast; r90; Befund; OK/NOK; 合否; Jominy J9",
}
SETTINGS = (
    "reheat_temp; Reheating time; Metal yield; Yield (%); Skin pass elongation; SPM_elongation;"
    " Leveller elongation; 平整延伸率; Dressiergrad; Härtetemperatur; Härteofen; Water hardness;"
    " Roll hardness; Field strength; 冷却强度; Charpy temperature; Tensile test speed; KV_temp;"
    " Temperatura de ensayo Charpy; Target hardness; Rm_soll; Strength class; RM_exit_temp;"
    " RM force (kN) pass 2; U (kV); kV; TS (°C); Re (%); Ra (µm); Z (mm); Z1; A3; Ac3; ΔT; rpm;"
    " Pass 3 area reduction; Tension; Al; As; Te; hot_charge; release; Rate; Härten;"
    " Streckgrad; Reduction of area rolling; Elongation ratio; Charpy T; Charpy specimen size;"
    " Hardness test load; Tensile sample location; Jominy distance; Dureza del agua; 轧辊硬度"
)


@pytest.mark.parametrize("kind", RESULTS)
def test_results_are_known_in_the_labs_own_words(kind):
    named = {name: result_name(name) for name in RESULTS[kind].split("; ")}
    assert {name: n for name, n in named.items() if not n or n.kind != kind or n.doubtful} == {}


def test_settings_aims_and_test_conditions_are_no_results():
    names = [*SETTINGS.split("; "), *(quantity.name for quantity in PARAMETERS)]
    assert [name for name in names if result_name(name)] == []


@pytest.mark.parametrize(
    ("name", "as_result", "as_setting"),
    [
        ("Re", 410, 3.1),
        ("Re", 410, 24_000),
        ("RA", 58, 1.6),
        ("TS", 640, 12),
        ("EL", 22, 0.8),
        ("Yield", 355, 96.5),
        ("coil_elong", 31, 1.1),
        ("RM_2nd", 700, 5),
    ],
)
def test_values_settle_a_doubtful_name(name, as_result, as_setting):
    assert result_name(name).fits(as_result)
    assert not result_name(name).fits(as_setting)


def drafted(platctl, table):
    Path("t.csv").write_text(table, "utf-8")
    platctl("init", "t.csv")
    (source,) = tomllib.loads(Path("plant.toml").read_text("utf-8"))["source"]
    return set(source.get("parameters", ())), source.get("properties", {})


def test_a_draft_takes_no_setting_for_a_property(platctl):
    settings = ["preheat", "Alloy yield", "Temper mill elongation", "Yield", "Ra", "rpm_1"]
    table = f"heat,{','.join(settings)},Rm min,UTS\nH1,900,92,1.5,97,0.8,300,500,640\n"
    assert drafted(platctl, table) == (set(settings), {"Rm": "UTS"})


def test_a_draft_knows_the_labs_symbols(platctl):
    table = "heat,YP,TS,EL,RA,BHN,AKV\nH1,400,610,24,58,180,90\n"
    properties = {"Rp": "YP", "Rm": "TS", "A": "EL", "Z": "RA", "HB": "BHN"}
    assert drafted(platctl, table) == (set(), properties)


def test_a_lone_doubtful_symbol_is_drafted_as_a_parameter(platctl):
    assert drafted(platctl, "heat,C,TS\nH1,0.2,1150\n") == ({"C", "TS"}, {})


def test_ingest_says_which_columns_are_no_inputs(platctl):
    Path("t.csv").write_text("heat,Re,Ra,YP,σв,Rm\nH1,3.0,0.8,400,610,610\n", "utf-8")
    lines = [line for line in platctl("ingest", "t.csv").out.splitlines() if "no input" in line]
    assert len(lines) == 2
    assert "YP" in lines[0]
    assert "σв" in lines[1]
