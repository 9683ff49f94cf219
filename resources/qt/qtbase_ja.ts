<?xml version="1.0" encoding="utf-8"?>
<!-- Texts of the file dialog that Qt's own Japanese lacks. After a change, run: pyside6-lrelease qtbase_ja.ts -->
<TS version="2.1" language="ja">
<context>
    <name>QFileDialog</name>
    <message><source>&amp;Look in:</source><translation>場所(&amp;L):</translation></message>
    <message><source>Files of &amp;type:</source><translation>ファイルの種類(&amp;T):</translation></message>
</context>
<context>
    <name>QAbstractFileIconProvider</name>
    <message><source>Drive</source><translation>ドライブ</translation></message>
    <message><source>File</source><translation>ファイル</translation></message>
    <message><source>Folder</source><translation>フォルダー</translation></message>
    <message><source>Shortcut</source><translation>ショートカット</translation></message>
    <message><source>Unknown</source><translation>不明</translation></message>
</context>
</TS>
