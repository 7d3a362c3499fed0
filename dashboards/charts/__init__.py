"""Functions that return Plotly figures. They lay out what they are given, and know nothing of Streamlit."""

# The first comes with Streamlit; the rest are the Chinese faces of macOS, Windows and Linux.
FONTS = '"Source Sans", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
