'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');
const { checkout } = require('../src/checkout');
const { receipt } = require('../src/receipt');

const mugs = (quantity) => [{ sku: 'MUG', quantity }];

test('an order adds shipping and tax', () => {
  const { subtotal, shipping, tax, total } = checkout({ items: mugs(2), country: 'DE' });
  assert.deepEqual({ subtotal, shipping, tax, total }, { subtotal: 2500, shipping: 490, tax: 568, total: 3558 });
});

test('a large order at home ships free', () => {
  assert.equal(checkout({ items: mugs(8), country: 'DE' }).shipping, 0);
  assert.equal(checkout({ items: mugs(8), country: 'NL' }).shipping, 1690);
});

test('mistakes have codes', () => {
  assert.throws(() => checkout({ items: [], country: 'DE' }), { code: 'empty-cart' });
  assert.throws(() => checkout({ items: mugs(0), country: 'DE' }), { code: 'bad-quantity' });
  assert.throws(() => checkout({ items: mugs(1), country: 'XX' }), { code: 'unknown-country' });
});

test('a receipt ends with the total', () => {
  assert.match(receipt(checkout({ items: mugs(2), country: 'DE' })), /\nTotal +35\.58$/);
});
