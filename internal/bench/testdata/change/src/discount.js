'use strict';

const { covers } = require('./coupons');
const { percentOf, spread, sum } = require('./money');

/** Returns what a coupon takes off each of some amounts. */
function cuts(coupon, amounts) {
  switch (coupon?.kind) {
    case 'percent':
      return amounts.map((amount) => percentOf(amount, coupon.value));
    case 'fixed':
      return spread(Math.min(coupon.value, sum(amounts)), amounts);
    default:
      return amounts.map(() => 0);
  }
}

/**
 * Returns the lines with a `discount` each, the shipping that is left to pay,
 * and all that the coupon saved. With no coupon, nothing is taken off.
 */
function applyCoupon(coupon, lines, shipping) {
  const amounts = lines.map((line) => (coupon && covers(coupon, line) ? line.amount : 0));
  const discounts = cuts(coupon, amounts);
  const waived = coupon?.kind === 'free-shipping' ? shipping : 0;
  return {
    lines: lines.map((line, i) => ({ ...line, discount: discounts[i] })),
    discount: sum(discounts),
    shipping: shipping - waived,
    saved: sum(discounts) + waived,
  };
}

module.exports = { applyCoupon };
