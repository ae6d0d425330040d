# A user's project. tests/checks/dist gives it CC, CFLAGS, the release's folder and its archive.
app: main.c
	$(CC) $(CFLAGS) -I$(KERNLET)/include $< $(KERNLET)/$(ARCHIVE) -o $@
