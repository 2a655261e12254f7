'use strict';

const { ShopError } = require('./errors');
const { percentOf, sum } = require('./money');

const rates = {
  DE: { standard: 19, reduced: 7 },
  NL: { standard: 21, reduced: 9 },
  AT: { standard: 20, reduced: 10 },
};

const REDUCED = new Set(['books', 'food']);

/** Returns the tax on some lines and their shipping. Each line is rounded by itself. */
function taxOn(lines, shipping, country) {
  if (!Object.hasOwn(rates, country)) {
    throw new ShopError('unknown-country', `We do not deliver to ${country}.`);
  }
  const { standard, reduced } = rates[country];
  const onLines = lines.map((line) => percentOf(line.amount, REDUCED.has(line.category) ? reduced : standard));
  return sum(onLines) + percentOf(shipping, standard);
}

module.exports = { taxOn };
