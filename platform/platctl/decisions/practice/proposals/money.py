"""How an amount of money reads. Prices name no currency."""


def money(amount: float) -> str:
    """Whole from 100 on, and with cents below. A smaller amount keeps two digits."""
    size = abs(amount)
    text = f"{size:,.0f}" if size >= 99.995 else f"{size:.2f}"
    text = f"{size:.2g}" if 1e-4 <= size < 0.01 else text
    return f"−{text}" if amount < 0 and text != "0.00" else text
