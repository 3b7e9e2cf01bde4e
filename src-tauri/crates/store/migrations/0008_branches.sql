-- The images that go with a message, as JSON.
ALTER TABLE messages ADD COLUMN images TEXT NOT NULL DEFAULT '[]';
