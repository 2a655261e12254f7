'use strict';

const { product } = require('./catalog');
const { ShopError } = require('./errors');

const MAX_QUANTITY = 99;

/** Returns one priced line for each product, in the order of first mention. */
function linesOf(items) {
  if (!items || items.length === 0) {
    throw new ShopError('empty-cart', 'The cart is empty.');
  }
  const quantities = new Map();
  for (const { sku, quantity } of items) {
    const total = (quantities.get(sku) ?? 0) + quantity;
    if (!Number.isInteger(quantity) || quantity < 1 || total > MAX_QUANTITY) {
      throw new ShopError('bad-quantity', `Order between 1 and ${MAX_QUANTITY} of ${sku}.`);
    }
    quantities.set(sku, total);
  }
  return [...quantities].map(([sku, quantity]) => {
    const { name, category, price, grams } = product(sku);
    return { sku, name, category, quantity, amount: price * quantity, grams: grams * quantity };
  });
}

module.exports = { linesOf };
