"""From opened tables to khxfzl. Sums by customer run where the ledgers are, and are joined here."""

from collections.abc import Sequence

import pyarrow as pa

from etl.files.problems import Problems, shown
from etl.khxfzl import COLUMNS, COUNTS, DETAILS, MONEY, RECENT, Khxfzl
from etl.ledger.checks import coverage, reconciliation
from etl.ledger.checks.codes import MOST_CODES, doubtful_columns, unsettled_codes
from etl.ledger.queries import statement
from etl.ledger.sources.local import DUCKDB, Local
from etl.ledger.staging import SURVEYED, StagedTables
from etl.ledger.survey import OpenedTables
from etl.ledger.vocabulary import YUAN
from segmentation.text import Text, UserError

MARTS = ("trading", "cash_agreement", "transfers", "commissions", "holdings", "cash", "securities_moved")

WRONG_SIGN = Text(
    "的正负号与同类存取相反，又不是对某一行的冲正。请改正符号或补上 czlsh；若这类行都是冲正，"
    "请在设置的 [ledger] 下写 unlinked_reversals = true。",
    "has the opposite sign to other transfers of its kind, yet reverses no row. "
    "Mend the sign or fill in czlsh. "
    "If all such rows are reversals, put unlinked_reversals = true under [ledger] in the settings.",
)
REPEATED_SERIAL = Text(
    "的流水号在前面已经出现，且该客户的资金对不平。请删去重复或过时的行。",
    "repeats an earlier row's serial number, and this customer's cash does not add up. "
    "Remove the repeated or outdated rows.",
)
REPEATED_BALANCE = Text(
    "是同一账户当天的第二个余额，且该客户的资金对不平。请删去重复的行。",
    "is a second balance for this account and day, and the customer's cash does not add up. Remove it.",
)
RIVAL_SNAPSHOT = Text(
    "在同一天的另一个快照文件中数字不同。请只保留正确的文件。",
    "has other figures in another file for the same day. Keep only the right file.",
)
RIVAL_CUSTOMER = Text(
    "在客户资料中有几行，内容不同。请只保留一行。",
    "is listed more than once, with other details. Keep one row.",
)
EMPTY_SNAPSHOT = Text(
    "{closing} 的资金快照 khzj 没有任何行。请重新导出。",
    "The cash snapshot khzj for {closing} has no rows. Export it again.",
)
LOOKALIKES = Text(
    "无法确定客户号 {short} 与 {long} 是否为同一客户（共 {count} 组{where}），前导零可能已被 Excel 去掉。"
    "请把客户号作为文本重新导出；"
    "若客户号都是 {digits} 位，可在设置的 [ledger] 下写 customer_digits = {digits}；若确是不同客户，"
    "请把两者都列入 khjbzl。",
    "Customer numbers {short} and {long} may or may not be one customer ({count} such cases{where}): "
    "Excel may "
    "have removed leading zeros. Export the column as text. If every number has {digits} digits, put "
    "customer_digits = {digits} under [ledger] in the settings. If they are two customers, "
    "list both in khjbzl.",
)
NO_CURRENCY = Text(
    "{name} 没有给出币种（bz），而客户 {khh} 的 {currency} 余额变动了，外币金额可能被当成人民币。"
    "请带上币种列重新导出；"
    "若这份流水确实只有人民币，可在设置的 [ledger] 下写 allow_gaps = true。",
    "{name} gives no currency (bz), yet customer {khh}'s {currency} balance moved, so foreign amounts may be "
    "taken for yuan. Export it with that column. If it really holds only yuan, put allow_gaps = true under "
    "[ledger] in the settings.",
)
ROUNDED = Text(
    "客户号 {examples} 像是被 Excel 截成了 15 位有效数字。请重新导出，并把客户号一列设为文本。",
    "Customer numbers such as {examples} seem to have lost digits in Excel, which keeps only 15. "
    "Export the tables again with that column as text.",
)


def build_khxfzl(reading: OpenedTables, problems: Problems) -> Khxfzl:
    plan = StagedTables(reading, reading.settings.ledger.customer_digits)
    _check_input(plan, problems)
    sums = Sums(plan)
    padded: list[str] = []
    if lookalikes := sums.ask("lookalike_customers"):
        digits, padded = _lost_zeros(sums, lookalikes)
        plan = StagedTables(reading, digits)
        _check_input(plan, problems)
        sums = Sums(plan)

    [totals] = sums.ask("totals")
    if (totals["longest_number"] or 0) > 15 and (rounded := sums.ask("rounded_customers")):
        problems.add(ROUNDED.format(examples=", ".join(row["khh"] for row in rounded[:3])))
    if totals["broken_accounts"]:
        plan.report(problems, plan.ask("repeated_serials"), "fsje", REPEATED_SERIAL)
        plan.report(problems, plan.ask("repeated_balances"), "zjye", REPEATED_BALANCE)
    breaks = plan.ask("cash_breaks") if totals["broken_accounts"] else []
    gaps = coverage.gaps(plan, cash_agrees=not totals["broken_accounts"])
    if not reading.settings.ledger.allow_gaps:
        problems.add(*coverage.gap_problems(gaps), *_unnamed_currencies(plan, breaks))
    problems.stop_if_any()

    checks = [
        reconciliation.rows_check(plan, totals, sums.listed_rows()),
        reconciliation.totals_check(plan, totals),
        reconciliation.cash_check(totals, breaks),
        coverage.coverage_check(plan, gaps),
        reconciliation.unlisted_check(sums.ask("unlisted_customers") if plan.values["has_list"] else None),
        reconciliation.profit_check(sums.ask("unexplained_profit")),
        *reconciliation.repairs_check(plan, padded),
    ]
    basis = reading.settings.ledger.commission
    return Khxfzl(sums.customers().to_pandas(), reading.window, basis, checks, reading.source)


class Sums:
    """The sums by customer and khxfzl, as tables on this machine."""

    def __init__(self, plan: StagedTables) -> None:
        self.plan = plan
        engine, self.local = plan.reading.surveyor.engine, plan.reading.surveyor.local
        results: Sequence[str | pa.Table]
        if isinstance(engine, Local):
            self.local.keep("reversals", plan.sql("reversals"))  # two marts read it, and here it can be kept
            plan.kept.append("reversals")
            results = [plan.sql(mart) for mart in MARTS]
        else:
            results = engine.query_each([plan.sql(mart) for mart in MARTS])
        for mart, result in zip(MARTS, results, strict=True):
            self.local.keep(mart, result)
        self.local.keep("khxfzl", _sql_here(plan, "khxfzl"))

    def ask(self, model: str) -> list[dict]:
        return self.local.query(_sql_here(self.plan, model, "khxfzl")).to_pylist()

    def listed_rows(self) -> int:
        return int(self.local.query(f"SELECT COUNT(*) FROM ({self.plan.relations['khjbzl']})")[0][0].as_py())

    def customers(self) -> pa.Table:
        casts = dict.fromkeys(MONEY, "::DECIMAL(18, 2)::DOUBLE") | dict.fromkeys(COUNTS, "::BIGINT")
        columns = [f"{name}{casts.get(name, '')} AS {name}" for name in (*COLUMNS, *DETAILS, *RECENT)]
        return self.local.query(f"SELECT {', '.join(columns)} FROM khxfzl ORDER BY khh")


def _sql_here(plan: StagedTables, model: str, *tables: str) -> str:
    channels = DUCKDB.rows(["channel", "jyfs"], list(enumerate(plan.channel_names)), (0, ""))
    relations = {"khjbzl": plan.relations["khjbzl"], "channel_names": channels}
    return statement(model, DUCKDB, relations, plan.values, [*MARTS, "customer_list", *tables])


def input_problems(plan: StagedTables, problems: Problems) -> None:
    """Add all that is wrong with the rows, whatever the codes turn out to mean."""
    reading = plan.reading
    plan.rates  # noqa: B018  (working them out reports the bad ones)
    problems.add(
        *(line for piece in reading.pieces for line in piece.problems.report()), *doubtful_columns(plan)
    )
    if not reading.window or len(plan.channels) > MOST_CODES:
        return
    if reading.usable("khzj") and not any(t.rq == reading.window.closing for t in plan.tallies["khzj"]):
        problems.add(EMPTY_SNAPSHOT.format(closing=reading.window.closing))
    against = {"deposit": -1, "withdrawal": 1}
    if not reading.settings.ledger.unlinked_reversals and any(
        against.get(plan.summaries[t.code] or "") == t.direction and not t.reversal
        for t in plan.tallies["zjbd"]
    ):
        plan.report(problems, plan.ask("wrong_signs"), "fsje", WRONG_SIGN)
    for table, item in (("khzj", "zjzh"), ("tgk", "zqdm")):
        if plan.overlap(table):
            plan.report(problems, plan.ask("rival_snapshots", table=table, item=item), "khh", RIVAL_SNAPSHOT)
    local = reading.surveyor.local
    local.keep("customer_list", statement("customer_list", DUCKDB, plan.relations, {}))
    plan.report(problems, local.query(_sql_here(plan, "rival_customers")).to_pylist(), "khh", RIVAL_CUSTOMER)


def _check_input(plan: StagedTables, problems: Problems) -> None:
    input_problems(plan, problems)
    if lines := [*problems.report(), *unsettled_codes(plan)]:
        raise UserError(*lines)


def _unnamed_currencies(plan: StagedTables, breaks: list[dict]) -> list[Text]:
    """A journal without currencies is taken for yuan, which cannot be right if foreign cash has moved."""
    foreign = next((row for row in breaks if row["currency"] != YUAN), None)
    tallies = plan.tallies["zjbd"]
    silent = sorted({t.piece for t in tallies} - {t.piece for t in tallies if t.bz})
    if not foreign or not silent:
        return []
    name = plan.reading.piece(silent[0]).sheet.name
    return [NO_CURRENCY.format(name=name, khh=shown(foreign["khh"]), currency=shown(foreign["currency"]))]


def _lost_zeros(sums: Sums, lookalikes: list[dict]) -> tuple[int, list[str]]:
    """The length to pad customer numbers to, and the pieces that need it, if there is only one reading.

    There is when whole files lost their zeros, and all numbers that kept theirs are equally long.
    """
    plan, digits = sums.plan, len(lookalikes[0]["longest"])
    short = [
        row for table in SURVEYED for row in plan.ask("short_customers", {"digits": digits}, table=table)
    ]
    listed = statement("short_customers", DUCKDB, plan.relations, {"digits": digits}, table="khjbzl")
    short += sums.local.query(listed).to_pylist()
    names = [plan.reading.piece(row["piece"]).sheet.name for row in short]
    if any(row["has_zeros"] for row in short) or any(len(row["longest"]) != digits for row in lookalikes):
        where = ", ".join(names[:5])
        raise UserError(
            LOOKALIKES.format(
                short=shown(lookalikes[0]["shortest"]),
                long=shown(lookalikes[0]["longest"]),
                count=len(lookalikes),
                where=Text(f"，见 {where}", f", in {where}"),
                digits=digits,
            )
        )
    return digits, names
