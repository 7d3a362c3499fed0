"""What a fit has to tell the user."""

from segmentation.text import Text

SAMPLED = Text(
    "{name} 在 {rows:,} 行中随机抽取的 {sample:,} 行上运行，其余各行归入最近的分群。",
    "{name} worked on a random sample of {sample:,} of the {rows:,} rows; "
    "the rest joined the nearest segment.",
)
SAMPLED_BY_VALUE = Text(
    "{name} 在 {rows:,} 行中按价值权重抽取的 {sample:,} 行上运行，其余各行归入最近的分群。",
    "{name} worked on {sample:,} of the {rows:,} rows, drawn by their value weights; "
    "the rest joined the nearest segment.",
)
CONDENSED = Text(
    "{name} 在代表全部 {rows:,} 行的 {objects:,} 个对象上运行，再把每一行归入最近的分群。",
    "{name} worked on {objects:,} objects that stand for the {rows:,} rows; "
    "each row joined the nearest segment.",
)
UNWEIGHTED = Text(
    "{name} 把每一行各计一次，价值权重没有起作用。",
    "{name} counted every row once: the value weights had no effect.",
)
NUMBERS_IGNORED = Text(
    "{name} 只使用类别列，数值列没有参与分群。",
    "{name} uses the category columns alone; the numbers took no part.",
)
RESCALED = Text(
    "{metric} 度量会自行统一各列的尺度，因此非零的属性权重没有起作用。",
    "The {metric} metric rescales each column itself, so attribute weights other than 0 had no effect.",
)
NOISE = Text(
    "{name} 把 {share:.1%} 的行视为离群点，它们已归入最近的分群。",
    "{name} took {share:.1%} of its rows for outliers; they joined the nearest segment.",
)
MERGED = Text(
    "{name} 找到 {found} 个类，已按要求把最相近的合并为 {asked} 个。",
    "{name} found {found} clusters; the closest were merged to give the {asked} asked for.",
)
SPLIT = Text(
    "{name} 只找到 {found} 个类，已按要求把最分散的拆开，得到 {asked} 个。",
    "{name} found only {found}; the widest clusters were split to give the {asked} asked for.",
)
FEWER = Text(
    "要求 {asked} 个分群，但 {name} 只分出了 {found} 个。",
    "{asked} segments were asked for, but {name} could tell only {found} apart.",
)
ONE_CLUSTER = Text(
    "{name} 没有发现数据中有明显的分界，所有行都在同一个分群。请指定分群数，或换一种方法。",
    "{name} saw no gap in the data and put every row in one segment. "
    "Set the number of segments, or try another method.",
)

TOO_FEW_ROWS = Text(
    "数据中只有 {distinct} 种互不相同的行，无法分成 {needed} 个分群。请减少分群数，或提供更多数据。",
    "The data has only {distinct} distinct rows, too few for {needed} segments. "
    "Ask for fewer segments, or give more data.",
)
TOO_MANY = Text(
    "{name} 找到 {found} 个类，超过了 {limit} 个的上限。请指定分群数，或换一种方法。",
    "{name} found {found} clusters, more than the limit of {limit}. "
    "Set the number of segments, or try another method.",
)
ALL_NOISE = Text(
    "{name} 把所有行都视为离群点。请调整参数（{valid}），或换一种方法。",
    "{name} took every row for an outlier. Change its parameters ({valid}), or try another method.",
)
REFUSED = Text(
    "{name} 无法使用这些参数或数据：{reason}",
    "{name} cannot work with these parameters or rows: {reason}",
)
