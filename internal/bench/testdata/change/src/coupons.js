'use strict';

const { categories } = require('./catalog');
const { ShopError } = require('./errors');
const { format } = require('./money');

const KINDS = ['percent', 'fixed', 'free-shipping'];
const CODE = /^[A-Z0-9]{4,20}$/;
const DAY = /^\d{4}-\d{2}-\d{2}$/;

/** Returns a code as it is stored, however the customer typed it. */
function normalise(code) {
  return String(code).replace(/[\s-]/g, '').toUpperCase();
}

/** Returns what is wrong with a coupon's definition, or nothing. */
function faultIn({ code, kind, value, from, until, minimum, limit, only }) {
  if (!CODE.test(code)) {
    return 'its code must be 4 to 20 letters or digits';
  }
  if (!KINDS.includes(kind)) {
    return `its kind must be one of ${KINDS.join(', ')}`;
  }
  if (kind !== 'free-shipping' && !(Number.isInteger(value) && value > 0)) {
    return 'its value must be a positive whole number';
  }
  if (kind === 'percent' && value > 100) {
    return 'it cannot take off more than 100 percent';
  }
  if ([from, until].some((day) => day !== undefined && !DAY.test(day))) {
    return 'its days must be written as 2030-03-21';
  }
  if (from && until && from > until) {
    return 'it ends before it begins';
  }
  if ([minimum, limit].some((n) => n !== undefined && !(Number.isInteger(n) && n >= 0))) {
    return 'its minimum and its limit must be whole numbers';
  }
  const unknown = (only ?? []).filter((category) => !categories().includes(category));
  if (unknown.length > 0) {
    return `there is no category ${unknown.join(' or ')}`;
  }
  return undefined;
}

/**
 * Returns the coupons by code. A bad definition is the shop's mistake and not
 * the customer's, so it throws a plain Error.
 */
function couponBook(definitions) {
  const book = new Map();
  for (const definition of definitions) {
    const coupon = { used: 0, ...definition, code: normalise(definition.code) };
    const fault = book.has(coupon.code) ? 'its code is taken' : faultIn(coupon);
    if (fault) {
      throw new Error(`The coupon ${definition.code} is not valid: ${fault}.`);
    }
    book.set(coupon.code, Object.freeze(coupon));
  }
  return book;
}

/** Reports whether a coupon is for a line's category. */
function covers(coupon, line) {
  return coupon.only === undefined || coupon.only.includes(line.category);
}

/**
 * Returns the coupon that a customer typed, if it can be used on these lines
 * on that day. The first and the last day both count.
 */
function redeemable(book, typed, { lines, subtotal, today }) {
  const coupon = book.get(normalise(typed));
  if (!coupon) {
    throw new ShopError('unknown-coupon', 'We do not know that code.');
  }
  if ((coupon.from || coupon.until) && !DAY.test(today)) {
    throw new Error(`The coupon ${coupon.code} has dates, so checkout needs today.`);
  }
  if (coupon.from && today < coupon.from) {
    throw new ShopError('coupon-not-yet', `That code starts on ${coupon.from}.`);
  }
  if (coupon.until && today > coupon.until) {
    throw new ShopError('coupon-expired', `That code ended on ${coupon.until}.`);
  }
  if (coupon.limit !== undefined && coupon.used >= coupon.limit) {
    throw new ShopError('coupon-used-up', 'That code has been used up.');
  }
  if (subtotal < (coupon.minimum ?? 0)) {
    throw new ShopError('coupon-minimum', `That code needs an order of ${format(coupon.minimum)} or more.`);
  }
  if (!lines.some((line) => covers(coupon, line))) {
    throw new ShopError('coupon-not-for-these', `That code is only for ${coupon.only.join(' and ')}.`);
  }
  return coupon;
}

module.exports = { couponBook, covers, redeemable };
