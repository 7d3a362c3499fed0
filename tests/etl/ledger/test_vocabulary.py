import pytest

from etl.ledger.vocabulary import Vocabulary
from etl.settings import Settings

USUAL = Vocabulary(Settings(), {})


@pytest.mark.parametrize(
    ("meaning", "wordings"),
    [
        ("deposit", "银行转存 银行转存交行三方存管 银行转存(工商银行) 转存管转入"),
        ("withdrawal", "银行转取 银行转取招行存管 转存管转出"),
        ("reversal", "冲正 银行转证券冲正 证券转银行冲正 冲正银行转存 红利入账(冲正)"),
        ("trade", "买入 Tn证券卖出 融资开仓 还款卖出"),
        ("product", "基金申购拨出 保证金理财赎回 OTC业务资金上账"),
        ("repo", "专项融券回购(日) 专项融券购回（日） 专项融券回购续约"),
        ("memo", "交收资金冻结 转账取预冻结 证券红冲"),
        ("other", "融资利息 担保品划入 托管转入 中签缴款 批量利息归本交行三方 ETF现金退补"),
        (None, "三方券商签约划入 要约资金 银行转存失败 冲正失败 某某冲正"),
    ],
)
def test_summaries(meaning, wordings):
    assert {word: USUAL.summary(word) for word in wordings.split()} == dict.fromkeys(
        wordings.split(), meaning
    )


def test_a_number_means_something_only_under_its_vendors_header():
    hundsun, kingdom = (Vocabulary(Settings(), {}, [("bz", name)]) for name in ("money_type", "moneytype"))
    assert [own.currency("1") for own in (USUAL, hundsun, kingdom)] == ["1", "USD", "1"]
    assert [own.currency("0") for own in (USUAL, hundsun, kingdom)] == ["0", "RMB", "RMB"]


def test_a_reversal_may_say_that_it_undoes_a_transfer():
    assert list(map(USUAL.undoes_transfer, ["银行转证券冲正", "红利入账冲正", "冲正"])) == [
        True,
        False,
        False,
    ]
