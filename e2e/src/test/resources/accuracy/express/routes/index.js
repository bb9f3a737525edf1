var express = require('express');
var router = express.Router();

router.get('/', function (req, res) {
  var count = Number(req.query.count || 0);
  res.render('index', { count: count, next: count + 1 });
});

module.exports = router;
