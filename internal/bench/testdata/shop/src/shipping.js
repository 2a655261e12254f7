'use strict';

const { sum } = require('./money');

const HOME = 'DE';
const FREE_FROM = 10000;

const bands = [
  { upTo: 500, home: 290, abroad: 590 },
  { upTo: 2000, home: 490, abroad: 990 },
  { upTo: Infinity, home: 790, abroad: 1690 },
];

/** Returns the charge for sending some lines. Large orders at home go free. */
function shippingFor(lines, country) {
  if (country === HOME && sum(lines.map((line) => line.amount)) >= FREE_FROM) {
    return 0;
  }
  const grams = sum(lines.map((line) => line.grams));
  const band = bands.find((b) => grams <= b.upTo);
  return country === HOME ? band.home : band.abroad;
}

module.exports = { shippingFor };
