"""The model as one line of text, such as `log(price) ~ area + category(zone)`, read and written."""
