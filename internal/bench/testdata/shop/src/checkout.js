'use strict';

const { linesOf } = require('./cart');
const { sum } = require('./money');
const { shippingFor } = require('./shipping');
const { taxOn } = require('./tax');

/** Prices a cart. All amounts are in cents, and prices are before tax. */
function checkout({ items, country }) {
  const lines = linesOf(items);
  const subtotal = sum(lines.map((line) => line.amount));
  const shipping = shippingFor(lines, country);
  const tax = taxOn(lines, shipping, country);
  return { lines, subtotal, shipping, tax, total: subtotal + shipping + tax };
}

module.exports = { checkout };
