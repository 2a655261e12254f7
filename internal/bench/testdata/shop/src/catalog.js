'use strict';

const { ShopError } = require('./errors');

const products = new Map([
  ['MUG', { name: 'Stoneware mug', category: 'kitchen', price: 1250, grams: 380 }],
  ['POT', { name: 'Cast iron teapot', category: 'kitchen', price: 4400, grams: 1500 }],
  ['TEA', { name: 'Loose green tea', category: 'food', price: 690, grams: 120 }],
  ['JAM', { name: 'Apricot jam', category: 'food', price: 450, grams: 400 }],
  ['BOOK', { name: 'A history of tea', category: 'books', price: 2400, grams: 610 }],
  ['CARD', { name: 'Greeting card', category: 'paper', price: 300, grams: 20 }],
]);

/** Returns the product with that stock number. */
function product(sku) {
  const found = products.get(sku);
  if (!found) {
    throw new ShopError('unknown-sku', `We do not sell ${sku}.`);
  }
  return { sku, ...found };
}

/** Returns every category that has a product. */
function categories() {
  return [...new Set([...products.values()].map((p) => p.category))];
}

module.exports = { product, categories };
