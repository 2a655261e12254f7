'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');
const { checkout } = require('../src/checkout');
const { receipt } = require('../src/receipt');

const definitions = [
  { code: 'SPRING10', kind: 'percent', value: 10, from: '2030-03-21', until: '2030-06-20' },
  { code: 'READ25', kind: 'percent', value: 25, only: ['books'] },
  { code: 'TENOFF', kind: 'fixed', value: 1000 },
  { code: 'BIGGIFT', kind: 'fixed', value: 9000 },
  { code: 'SHIPFREE', kind: 'free-shipping' },
  { code: 'FIRST100', kind: 'percent', value: 5, limit: 100, used: 100 },
  { code: 'OVER80', kind: 'fixed', value: 500, minimum: 8000 },
];

const items = [
  { sku: 'MUG', quantity: 2 },
  { sku: 'BOOK', quantity: 1 },
  { sku: 'TEA', quantity: 1 },
];

function order(code, { today = '2030-04-01', cart = items } = {}) {
  const { couponBook } = require('../src/coupons');
  return checkout({ items: cart, country: 'DE', code }, { coupons: couponBook(definitions), today });
}

const discounts = (priced) => priced.lines.map((line) => line.discount);

test('a percentage reduces its lines and their tax', () => {
  const all = order('spring-10');
  assert.deepEqual(discounts(all), [250, 240, 69]);
  assert.equal(all.tax, 715);
  assert.equal(all.total, 6236);

  const books = order('READ25');
  assert.deepEqual(discounts(books), [0, 600, 0]);
  assert.equal(books.tax, 742);
});

test('a fixed amount is spread to the cent', () => {
  const some = order('TENOFF');
  assert.deepEqual(discounts(some), [447, 429, 124]);
  assert.equal(some.discount, 1000);

  const all = order('BIGGIFT');
  assert.deepEqual(discounts(all), [2500, 2400, 690]);
  assert.equal(all.total, 583);

  const even = order('TENOFF', {
    cart: [
      { sku: 'CARD', quantity: 3 },
      { sku: 'JAM', quantity: 2 },
    ],
  });
  assert.deepEqual(discounts(even), [500, 500]);
  assert.equal(even.subtotal, 1800);
});

test('free shipping removes only the shipping', () => {
  const free = order('SHIPFREE');
  assert.deepEqual(discounts(free), [0, 0, 0]);
  assert.equal(free.shipping, 0);
  assert.deepEqual(free.coupon, { code: 'SHIPFREE', saved: 490 });

  const already = order('SHIPFREE', { cart: [{ sku: 'MUG', quantity: 8 }] });
  assert.equal(already.shipping, 0);
  assert.equal(already.discount, 0);
  assert.deepEqual(already.coupon, { code: 'SHIPFREE', saved: 0 });
});

test('a code that cannot be used is refused with the reason', () => {
  assert.throws(() => order('NOSUCH'), { code: 'unknown-coupon' });
  assert.throws(() => order('SPRING10', { today: '2030-03-20' }), { code: 'coupon-not-yet' });
  assert.throws(() => order('SPRING10', { today: '2030-06-21' }), { code: 'coupon-expired' });
  assert.throws(() => order('FIRST100'), { code: 'coupon-used-up' });
  assert.throws(() => order('OVER80'), { code: 'coupon-minimum', message: /80\.00/ });
  assert.throws(() => order('READ25', { cart: items.slice(0, 1) }), { code: 'coupon-not-for-these' });
  assert.equal(order('SPRING10', { today: '2030-06-20' }).discount, 559);
});

test('the receipt names the code and the saving', () => {
  const text = receipt(order('TENOFF'));
  assert.match(text, /\nDiscount +-10\.00\n/);
  assert.match(text, /\nTENOFF saved you 10\.00\.$/);
  assert.doesNotMatch(receipt(order(undefined)), /Discount|saved/);
});
