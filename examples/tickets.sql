CREATE TABLE ticket (
  opened DATETIME DEFAULT CURRENT_TIMESTAMP,
  label  TEXT DEFAULT (strftime('%Y-%m-%d', 'now')),
  due    DATE DEFAULT (date('now', '+7 days'))
);
