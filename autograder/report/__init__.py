"""Result records as people and other programs read them."""
