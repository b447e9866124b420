"""Where a property's scatter comes from.

`sources.sources_of` needs no model and stores nothing. `report.charts.quality.scatter.source_bars`
draws what it returns.
"""
