// How numbers read, and how typed ones are read. shell/figures.py and forms.py do the same.

export const BLANK = "–";
const withMinus = (text) => text.replace(/^-/, "−");

/** So many significant digits, and every digit before the point. */
export function number(value, digits = 4) {
  if (!Number.isFinite(value)) return BLANK;
  const isWhole = Math.abs(value) >= 10 ** (digits - 1);
  return withMinus(isWhole ? value.toFixed(0) : String(Number(value.toPrecision(digits))));
}

export function signed(value, digits = 3) {
  return (value > 0 ? "+" : "") + number(value, digits);
}

/** A value, to the digit that its interval's width makes worth reading. */
export function within(value, low, high) {
  if (![value, low, high].every(Number.isFinite) || high <= low) return number(value);
  const least = -Math.floor(Math.log10(high - low));
  const wanted = 2 - Math.floor(Math.log10(Math.max(Math.abs(low), Math.abs(high))));
  const decimals = Math.min(Math.max(Math.min(wanted, least + 1), least, 0), 6);
  return withMinus((Number(value.toFixed(decimals)) + 0).toFixed(decimals));
}

export function span(low, high) {
  if (![low, high].every(Number.isFinite)) return BLANK;
  return `${within(low, low, high)} to ${within(high, low, high)}`;
}

/** Rounded down, and never 0% or 100%: no model is that sure. */
export function chance(share) {
  if (!Number.isFinite(share)) return BLANK;
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : `${Math.floor(100 * share + 1e-9)}%`;
}

/** A point or a comma may be the decimal mark. Gives { value } or { fault }. */
export function typedNumber(typed) {
  const text = typed.trim().replace("−", "-");
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const either = `${text.replace(",", "")} or ${text.replace(",", ".")}`;
    return { fault: `${typed} could be ${either}. Write one of those.` };
  }
  const value = Number(text.replace(",", "."));
  if (/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text) && Number.isFinite(value))
    return { value };
  return { fault: `“${typed}” is not a number. Write it like 0.52, without a unit.` };
}

/** None is worth repeating after hardness HB, or after a name such as "Width (mm)". */
export function unitOf(name, unit) {
  const isStated = name === unit || name.endsWith(`(${unit})`) || name.endsWith(`[${unit}]`);
  return unit && !isStated ? unit : "";
}
